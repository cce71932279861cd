/* Stands in for the system's SDL, and loads it at the first call. Linked in the usual way, SDL and
   the fifty libraries that it needs take longer to load than most commands take to run. */

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "SDL.h"
#include "SDL_syswm.h"
#include "SDL_vulkan.h"

static void *find(const char *name) {
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_GLOBAL);
    void *function = library ? dlsym(library, name) : NULL;
    if (!function) {
        fprintf(stderr, "error: the window and sound need SDL2: %s\n", dlerror());
        exit(1);
    }
    return function;
}

/* SDL lists every function that it exports, for whatever this macro makes of them. */
#define SDL_DYNAPI_PROC_NO_VARARGS 1
#define SDL_DYNAPI_PROC(result, name, parameters, arguments, give) \
    result name parameters {                                       \
        static result(*_Atomic real) parameters;                   \
        if (!real) real = find(#name);                             \
        give real arguments;                                       \
    }
#include "../src/dynapi/SDL_dynapi_procs.h"
