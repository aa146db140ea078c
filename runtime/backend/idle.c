/* The backend of a rehearsal. Its kernels do nothing, and its memory is addresses that are never touched, so
 * it can stand in for a device of any size. */
#include "runtime/backend/backend.h"

#include <string.h>
#include <sys/mman.h>

/* Copies up to this size are made, since they may be of scalars that the host reads back. */
enum { MOST_COPIED_BYTES = 1 << 16 };

/* An allocation's size is kept in front of it. */
enum { HEADER_BYTES = 256 };

static void idle_close(lf_device *device)
{
    (void)device;
}

static lf_status idle_allocate(lf_device *device, size_t bytes, bool pinned, void **memory)
{
    (void)pinned;
    size_t *start = mmap(NULL, HEADER_BYTES + bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return LF_FAIL(device->error, LF_ERR_MEMORY, "cannot reserve %zu bytes of address space", bytes);
    *start = HEADER_BYTES + bytes;
    *memory = (char *)start + HEADER_BYTES;
    return LF_OK;
}

static void idle_release(lf_device *device, void *memory, bool pinned)
{
    (void)device, (void)pinned;
    size_t *start = memory ? (size_t *)((char *)memory - HEADER_BYTES) : NULL;
    if (start)
        munmap(start, *start);
}

static lf_status idle_fill(lf_device *device, void *memory, int byte, size_t bytes, void *stream)
{
    (void)device, (void)stream;
    memset(memory, byte, bytes <= MOST_COPIED_BYTES ? bytes : 0);
    return LF_OK;
}

static lf_status idle_copy(lf_device *device, void *to, const void *from, size_t bytes, void *stream)
{
    (void)device, (void)stream;
    memmove(to, from, bytes <= MOST_COPIED_BYTES ? bytes : 0);
    return LF_OK;
}

static lf_status idle_launch(lf_device *device, const lf_module *module, void *args, lf_launch_shape shape,
                             void *stream)
{
    (void)device, (void)module, (void)args, (void)shape, (void)stream;
    return LF_OK;
}

lf_backend_table lf_idle_backend(void)
{
    lf_backend_table table = lf_host_backend;
    table.close = idle_close;
    table.allocate = idle_allocate;
    table.release = idle_release;
    table.fill = idle_fill;
    table.copy = idle_copy;
    table.launch = idle_launch;
    return table;
}
