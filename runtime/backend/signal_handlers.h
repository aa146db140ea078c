/* Keeps the caller's signal handlers through a call into NVIDIA's libraries that may compile in this process:
 * cuFFT loads NVRTC for some plans, and the driver compiles PTX. NVRTC installs its own
 * handlers, and puts the old ones back without their flags. */
#ifndef LF_BACKEND_SIGNAL_HANDLERS_H
#define LF_BACKEND_SIGNAL_HANDLERS_H

#include <signal.h>

/* Those of the standard signals, by number. */
typedef struct {
    struct sigaction actions[32];
} lf_signal_handlers;

/* Saves the handlers and takes a process-wide lock, which lf_signal_handlers_restore() releases. */
void lf_signal_handlers_save(lf_signal_handlers *saved);

/* Puts back each handler that has changed, and releases the lock. */
void lf_signal_handlers_restore(const lf_signal_handlers *saved);

#endif
