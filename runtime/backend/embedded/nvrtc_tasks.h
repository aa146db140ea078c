/* The tasks that call NVRTC. Each reports a failure by fail_task(), and then does not return. */
#ifndef LF_BACKEND_EMBEDDED_NVRTC_TASKS_H
#define LF_BACKEND_EMBEDDED_NVRTC_TASKS_H

/* Writes an lf_nvrtc_facts of `library` to the descriptor `result`. */
void describe_nvrtc(const char *library, int result);

/* Writes the code of `source` to the descriptor `result`. `words` are those of LF_TASK_NVRTC_COMPILE. */
void compile_with_nvrtc(char **words, const char *source, int result);

#endif
