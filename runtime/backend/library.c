#include "runtime/backend/library.h"

#include <dlfcn.h>
#include <string.h>

bool lf_library_function(void *library, const char *name, void *pointer)
{
    void *address = dlsym(library, name);
    memcpy(pointer, &address, sizeof address);
    return address;
}
