#include "cli/memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <glib.h>
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define OUT_OF_MEMORY "out of memory; raise the limit on it, or do less at once (-j 1)"

enum { ROOM_PER_ARENA = 1 << 30, GROWTH = 1 << 20, HUGE_PAGE = 2 << 20, SMALL_BLOCK = 4 << 10 };
/* glibc gives each thread's arena heaps of this size and alignment. */
enum { HEAP_SIZE = 64 << 20 };

static void (*on_shortage)(const char *message);
static bool wants_huge_pages;

static void on_fatal_log(const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
                         const char *message, void *context G_GNUC_UNUSED)
{
    on_shortage(strstr(message, "failed to allocate") ? OUT_OF_MEMORY : message);
}

static rlim_t limit_on(__rlimit_resource_t resource)
{
    struct rlimit found;
    return getrlimit(resource, &found) == 0 ? found.rlim_cur : RLIM_INFINITY;
}

void memory_watch(void (*give_up)(const char *message))
{
    on_shortage = give_up;
    const GLogLevelFlags fatal = G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION;
    g_log_set_handler("GLib", fatal, on_fatal_log, NULL);
    g_log_set_handler("exitproof", fatal, on_fatal_log, NULL);
    /* A thread's arena would grow by a system call for each block. */
    mallopt(M_TOP_PAD, GROWTH);
    mallopt(M_MMAP_THRESHOLD, 2 * GROWTH);
    mallopt(M_TRIM_THRESHOLD, 8 * GROWTH);
    /* A heap's addresses count against `ulimit -v`, used or not. */
    if (limit_on(RLIMIT_AS) != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, (int)CLAMP(limit_on(RLIMIT_AS) / ROOM_PER_ARENA, 1, 64));
}

/* A heap can hold huge pages only if it is mapped whole from the start. */
void memory_use_huge_pages(void)
{
    wants_huge_pages = limit_on(RLIMIT_AS) == RLIM_INFINITY && limit_on(RLIMIT_DATA) == RLIM_INFINITY;
    if (wants_huge_pages)
        mallopt(M_TOP_PAD, HEAP_SIZE);
}

/* These stand in front of glibc's for every library of the process. AddressSanitizer brings its own. */
#if !defined __SANITIZE_ADDRESS__ && !g_macro__has_feature(address_sanitizer)
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-*)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

/* Only a damaged file makes a library ask for more, and its reader is to say which file that is. */
enum { LARGEST_NEED = 1 << 30 };

/* A heap that stays small is left as it is. */
static void ask_for_huge_pages(char *block, size_t size)
{
    enum { REMEMBERED = 32 };
    static _Thread_local char *advised[REMEMBERED];
    char *heap = block - GPOINTER_TO_SIZE(block) % HEAP_SIZE;
    char **last = &advised[GPOINTER_TO_SIZE(block) / HEAP_SIZE % REMEMBERED];
    /* A small block may be another thread's, and a large one has a mapping of its own. */
    if (size < SMALL_BLOCK || size >= GROWTH || block - heap < HUGE_PAGE || *last == heap)
        return;
    const int cause = errno;
    *last = heap;
    madvise(heap + HUGE_PAGE, HEAP_SIZE - HUGE_PAGE, MADV_HUGEPAGE);
    errno = cause;
}

static void *granted(void *block, size_t size)
{
    if (wants_huge_pages)
        ask_for_huge_pages(block, size);
    if (G_UNLIKELY(!block) && size && size <= LARGEST_NEED && on_shortage)
        on_shortage(OUT_OF_MEMORY);
    return block;
}

void *malloc(size_t size)
{
    return granted(__libc_malloc(size), size);
}

void *calloc(size_t count, size_t size)
{
    return granted(__libc_calloc(count, size), count * size);
}

void *realloc(void *block, size_t size)
{
    return granted(__libc_realloc(block, size), size);
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
    *block = granted(__libc_memalign(alignment, size), size);
    return *block ? 0 : ENOMEM;
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*work)(void *), void *context)
{
    typeof(pthread_create) *create = (typeof(create))dlsym(RTLD_NEXT, "pthread_create");
    const int cause = create(thread, attributes, work, context);
    if (cause == EAGAIN && on_shortage)
        on_shortage("out of memory or of processes: no thread can be started; raise the limit, or do less at "
                    "once (-j 1)");
    return cause;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-*)
#endif
