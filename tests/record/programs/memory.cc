// Uses memory in ways whose figures are known. The first argument names one.

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <pthread.h>
#include <string>
#include <sys/mman.h>
#include <unistd.h>

#define APART extern "C" __attribute__ ((noinline))

static const size_t page = 4096;
static void *volatile kept;

static void
check (bool is_true)
{
  if (!is_true)
    abort ();
}

APART void
fill_cache ()
{
  for (int i = 0; i < 1000; i++)
    kept = malloc (8000);
}

APART void
track_request ()
{
  kept = new char[3000];
}

APART void
make_scratch ()
{
  kept = malloc (100);
  free (kept);
}

// The second buffer is temporary, although the first is freed before it.
APART size_t
make_label ()
{
  std::string label (40, 'x');

  kept = label.data ();
  label.append (30, 'y');
  kept = label.data ();
  return label.size ();
}

APART void
keep_pair ()
{
  void *volatile first = malloc (20), *volatile second = malloc (20);

  free (first);
  make_scratch ();
  free (second);
}

APART void
swell ()
{
  kept = malloc (50000000);
  free (kept);
}

static void
serve ()
{
  fill_cache ();
  swell ();
  for (int i = 0; i < 500; i++) {
    track_request ();
    keep_pair ();
    for (int j = 0; j < 4; j++)
      check (make_label () == 70);
  }
  puts ("served");
}

// It keeps pace with the clock, however little of the processor it gets.
static void
run_for_seconds (bool is_leaking)
{
  auto start = std::chrono::steady_clock::now ();

  fill_cache ();
  for (int i = 0; i < 400; i++) {
    while (std::chrono::steady_clock::now () - start < std::chrono::milliseconds (10 * i))
      usleep (5000);
    track_request ();
    if (!is_leaking)
      delete[](char *) kept;
  }
}

APART void *
wait_and_free (void *barrier)
{
  pthread_barrier_wait ((pthread_barrier_t *) barrier);
  free (kept);
  return nullptr;
}

APART void
hand_over ()
{
  pthread_barrier_t barrier;
  pthread_t thread;

  pthread_barrier_init (&barrier, nullptr, 2);
  pthread_create (&thread, nullptr, wait_and_free, &barrier);
  kept = malloc (333);
  pthread_barrier_wait (&barrier);
  pthread_join (thread, nullptr);
}

APART void
fail_to_resize ()
{
  static volatile size_t too_much = SIZE_MAX / 2;

  kept = malloc (10);
  check (realloc (kept, too_much) == nullptr);
}

static char *
map_pages (void *place, size_t n_pages, int protection, int flags)
{
  void *start =
      mmap (place, n_pages * page - 1, protection, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

  check (start != MAP_FAILED);
  return (char *) start;
}

APART char *
map_with_holes ()
{
  char *start = map_pages (nullptr, 100, PROT_READ | PROT_WRITE, 0);

  munmap (start, 10 * page);
  munmap (start + 40 * page, 5 * page);
  check (munmap (start + 50 * page + 1, page) != 0);
  return start;
}

APART void
map_over (char *start)
{
  kept = map_pages (start + 38 * page, 9, PROT_READ, MAP_FIXED);
}

APART void
map_and_grow ()
{
  void *start = map_pages (nullptr, 2, PROT_READ | PROT_WRITE, 0);

  check (mremap (start, 2 * page, SIZE_MAX / 2, MREMAP_MAYMOVE) == MAP_FAILED);
  kept = mremap (start, 2 * page, 30 * page, MREMAP_MAYMOVE);
}

APART void
map_briefly ()
{
  char *pages[1000];

  for (char *&start : pages)
    start = map_pages (nullptr, 1, PROT_READ, 0);
  for (char *start : pages)
    munmap (start, 1);
  kept = map_pages (nullptr, 1000, PROT_NONE, 0);
  check (mmap (nullptr, page, PROT_READ, MAP_PRIVATE, -1, 0) == MAP_FAILED && errno == EBADF);
}

APART void
leak_in_class_init (void *, void *)
{
  kept = malloc (4321);
}

// GObject keeps a class for good, but what the program allocates in its callback is its own.
static void
use_gobject ()
{
  void *library = dlopen ("libgobject-2.0.so.0", RTLD_NOW);
  const size_t object_type = 80;

  check (library != nullptr);
  auto add = (size_t (*) (size_t, const char *, unsigned, void (*) (void *, void *), unsigned,
                          void *, int)) dlsym (library, "g_type_register_static_simple");
  auto ref = (void *(*) (size_t)) dlsym (library, "g_type_class_ref");

  kept = ref (add (object_type, "Thing", 1000, leak_in_class_init, 100, nullptr, 0));
}

int
main (int argc, char **argv)
{
  const char *name = argc > 1 ? argv[1] : "";

  if (strcmp (name, "serve") == 0) {
    serve ();
  } else if (strcmp (name, "growing") == 0 || strcmp (name, "level") == 0) {
    run_for_seconds (name[0] == 'g');
  } else if (strcmp (name, "not-temporary") == 0) {
    hand_over ();
    fail_to_resize ();
  } else if (strcmp (name, "map") == 0) {
    map_over (map_with_holes ());
    map_and_grow ();
    map_briefly ();
    swell ();
  } else if (strcmp (name, "gobject") == 0) {
    use_gobject ();
  } else {
    return 2;
  }
  return 0;
}
