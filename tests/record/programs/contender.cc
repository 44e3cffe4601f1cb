/* Threads that wait in known ways, for known holders. The argument names a scene. */

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <functional>
#include <linux/futex.h>
#include <mutex>
#include <poll.h>
#include <semaphore.h>
#include <shared_mutex>
#include <string>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

#define SEEN extern "C" __attribute__ ((noipa))
#define HOLD_MS 400

std::mutex cache_lock;
std::mutex first_lock, second_lock, third_lock, again_lock, condition_lock, idle_lock;
std::recursive_mutex recursive_lock;
std::timed_mutex timed_lock, impatient_lock, patient_lock;
std::shared_mutex written_lock, read_lock;
pthread_mutex_t inheriting_lock, robust_lock;
std::atomic<int> bare_lock;
struct {
  long balance[5];
  std::mutex lock;
} account;

static std::vector<std::thread> threads;
static std::atomic<bool> is_over;
static std::atomic<long> waited;
static std::atomic<long> held_up;
static std::condition_variable condition;

static long
now ()
{
  return std::chrono::nanoseconds (std::chrono::steady_clock::now ().time_since_epoch ()).count ();
}

static void
start (const char *name, const std::function<void ()> &work)
{
  threads.emplace_back ([=] {
    pthread_setname_np (pthread_self (), name);
    work ();
  });
}

static void
join ()
{
  for (std::thread &thread : threads)
    thread.join ();
}

SEEN void
rest (int milliseconds)
{
  usleep (milliseconds * 1000);
}

SEEN void
compute (int milliseconds)
{
  timespec used{};
  long end = 0;

  do {
    for (volatile int i = 0; i < 20000; i = i + 1)
      continue;
    clock_gettime (CLOCK_THREAD_CPUTIME_ID, &used);
    if (end == 0)
      end = used.tv_sec * 1000000000 + used.tv_nsec + milliseconds * 1000000L;
  } while (used.tv_sec * 1000000000 + used.tv_nsec < end);
}

/* Counts down, and waits for the rest to. */
static void
meet (std::atomic<int> *n_missing)
{
  for (--*n_missing; *n_missing > 0;)
    rest (1);
}

SEEN void
look_up ()
{
  long began = now ();
  std::lock_guard<std::mutex> guard (cache_lock);

  waited += now () - began;
}

SEEN void
compact ()
{
  long began = now ();
  std::lock_guard<std::mutex> guard (cache_lock);

  waited += now () - began;
  rest (60);
}

SEEN void
compact_again ()
{
  compact ();
  rest (3);
}

SEEN void
compact_twice ()
{
  compact_again ();
  compact ();
}

SEEN void
rehash ()
{
  long began = now ();
  std::lock_guard<std::mutex> guard (cache_lock);

  waited += now () - began;
  compute (60);
}

/* The thread's time without a free processor. */
static void
count_held_up ()
{
  long running = 0, ready = 0;

  std::ifstream ("/proc/thread-self/schedstat") >> running >> ready;
  held_up += ready;
}

static void
play_cache (void (*hold) (), int n_rounds)
{
  for (int i = 0; i < 3; i++) {
    start ("worker", [] {
      for (; !is_over; rest (1))
        look_up ();
      count_held_up ();
    });
  }
  start ("janitor", [=] {
    for (int i = 0; i < n_rounds; i++, rest (3))
      hold ();
    is_over = true;
  });
  join ();
  printf ("waited %ld %ld\n", waited.load (), held_up.load ());
}

using Step = std::function<void ()>;

SEEN void
hold (const Step &lock, const Step &unlock, std::atomic<int> *n_missing)
{
  lock ();
  meet (n_missing);
  rest (HOLD_MS);
  unlock ();
}

SEEN void
want (const Step &lock, const Step &unlock, std::atomic<int> *n_missing)
{
  meet (n_missing);
  lock ();
  unlock ();
}

/* The holder's thread has the lock's name. */
static void
contend (const char *name, const Step &take, const Step &give, const Step &ask, const Step &leave)
{
  auto n_missing = std::make_shared<std::atomic<int>> (2);

  start (name, [=] { hold (take, give, n_missing.get ()); });
  start ("waiter", [=] { want (ask, leave, n_missing.get ()); });
}

static void
contend (const char *name, const Step &take, const Step &give)
{
  contend (name, take, give, take, give);
}

template <typename Mutex>
static void
contend (const char *name, Mutex *mutex)
{
  contend (
      name, [=] { mutex->lock (); }, [=] { mutex->unlock (); });
}

static void
contend_for_pthread (const char *name, pthread_mutex_t *mutex, bool is_robust)
{
  pthread_mutexattr_t kind;

  pthread_mutexattr_init (&kind);
  if (is_robust)
    pthread_mutexattr_setrobust (&kind, PTHREAD_MUTEX_ROBUST);
  else
    pthread_mutexattr_setprotocol (&kind, PTHREAD_PRIO_INHERIT);
  pthread_mutex_init (mutex, &kind);
  contend (
      name, [=] { pthread_mutex_lock (mutex); }, [=] { pthread_mutex_unlock (mutex); });
}

SEEN void
take_bare_lock ()
{
  while (bare_lock.exchange (2) != 0)
    syscall (SYS_futex, &bare_lock, FUTEX_WAIT_PRIVATE, 2, nullptr);
}

static void
give_bare_lock ()
{
  bare_lock = 0;
  syscall (SYS_futex, &bare_lock, FUTEX_WAKE_PRIVATE, 1);
}

/* The waiter is woken at once, and then needs the mutex back. */
static void
contend_after_condition ()
{
  static std::atomic<int> n_missing{ 2 };
  static bool is_told;

  start ("waiter", [] {
    std::unique_lock<std::mutex> guard (condition_lock);

    meet (&n_missing);
    condition.wait (guard, [] { return is_told; });
  });
  start ("condition_lock", [] {
    std::atomic<int> alone{ 1 };

    meet (&n_missing);
    hold (
        [] {
          condition_lock.lock ();
          is_told = true;
          condition.notify_one ();
        },
        [] { condition_lock.unlock (); }, &alone);
  });
}

static void
play_kinds ()
{
  Step write = [] { read_lock.lock (); }, end_write = [] { read_lock.unlock (); };

  contend ("first_lock", &first_lock);
  contend ("account+40", &account.lock);
  contend ("heap", new std::mutex);
  contend ("recursive_lock", &recursive_lock);
  contend_for_pthread ("inheriting_lock", &inheriting_lock, false);
  contend_for_pthread ("robust_lock", &robust_lock, true);
  contend (
      "timed_lock", [] { (void) timed_lock.try_lock_for (std::chrono::hours (1)); },
      [] { timed_lock.unlock (); });
  contend (
      "written_lock", [] { written_lock.lock (); }, [] { written_lock.unlock (); },
      [] { written_lock.lock_shared (); }, [] { written_lock.unlock_shared (); });
  contend ("two writers", new std::shared_mutex);
  contend (
      "read_lock", [] { read_lock.lock_shared (); }, [] { read_lock.unlock_shared (); }, write,
      end_write);
  contend ("bare_lock", take_bare_lock, give_bare_lock);
  contend_after_condition ();
  join ();
}

SEEN void
take_both (std::mutex *one, std::mutex *other, std::atomic<int> *n_missing)
{
  one->lock ();
  meet (n_missing);
  other->lock ();
}

static void
play_deadlock ()
{
  static std::atomic<int> n_missing{ 8 };

  start ("one", [] { take_both (&first_lock, &second_lock, &n_missing); });
  start ("two", [] { take_both (&second_lock, &third_lock, &n_missing); });
  start ("three", [] { take_both (&third_lock, &first_lock, &n_missing); });
  start ("bystander", [] { take_both (&idle_lock, &first_lock, &n_missing); });
  start ("alone", [] { take_both (&again_lock, &again_lock, &n_missing); });
  /* These two would get out of it. */
  start ("impatient", [] {
    impatient_lock.lock ();
    meet (&n_missing);
    (void) patient_lock.try_lock_for (std::chrono::hours (1));
  });
  start ("patient", [] {
    patient_lock.lock ();
    meet (&n_missing);
    impatient_lock.lock ();
  });
  meet (&n_missing);
  rest (3 * HOLD_MS);
  _exit (0);
}

/* While a thread sleeps on each, one mutex makes way for another, one for other data, and one is
 * unmapped. The innocent thread never holds a lock that anybody waits for. */
static void
play_reuse ()
{
  static pthread_mutex_t *mutexes[3];

  for (pthread_mutex_t *&mutex : mutexes) {
    mutex = static_cast<pthread_mutex_t *> (
        mmap (nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    pthread_mutex_lock (mutex);
    start ("waiter", [=] { pthread_mutex_lock (mutex); });
    while (__atomic_load_n (&mutex->__data.__lock, __ATOMIC_SEQ_CST) != 2)
      rest (1);
  }
  rest (HOLD_MS);
  start ("innocent", [] {
    pthread_mutex_init (mutexes[0], nullptr);
    pthread_mutex_lock (mutexes[0]);
    for (size_t i = 0; i < sizeof (pthread_mutex_t) / sizeof (int); i++)
      reinterpret_cast<volatile int *> (mutexes[1])[i] = gettid ();
    munmap (mutexes[2], 4096);
    rest (HOLD_MS);
    _exit (0);
  });
  join ();
}

static int channel[2];
static sem_t semaphore;
static pthread_barrier_t barrier;

SEEN void
on_condition ()
{
  std::mutex mutex;
  std::condition_variable never;
  std::unique_lock<std::mutex> guard (mutex);

  never.wait (guard, [] { return false; });
}

/* Only its function's name tells this from a lock. */
SEEN void
on_count_of_two ()
{
  static int count = 2;

  while (syscall (SYS_futex, &count, FUTEX_WAIT_PRIVATE, 2, nullptr) == 0)
    continue;
}

SEEN int
on_semaphore ()
{
  return sem_wait (&semaphore) + 1;
}

SEEN int
on_barrier ()
{
  return pthread_barrier_wait (&barrier) + 1;
}

SEEN int
on_mutex ()
{
  return pthread_mutex_lock (first_lock.native_handle ()) + 1;
}

SEEN int
on_timer ()
{
  return usleep (100000000) + 1;
}

SEEN int
on_empty_poll ()
{
  return poll (nullptr, 0, 100000) + 1;
}

SEEN long
on_read ()
{
  char byte;

  return read (channel[0], &byte, 1) + 1;
}

SEEN int
on_poll ()
{
  pollfd input = { channel[0], POLLIN, 0 };

  return poll (&input, 1, -1) + 1;
}

SEEN int
on_child ()
{
  return wait (nullptr) + 1;
}

static void
play_reasons ()
{
  static std::atomic<int> n_missing{ 11 };
  const Step waits[] = { on_condition, on_count_of_two, on_semaphore, on_barrier, on_mutex,
                         on_timer,     on_empty_poll,   on_read,      on_poll,    on_child };

  if (pipe (channel) != 0)
    _exit (1);
  if (fork () == 0) {
    close (channel[1]);
    _exit (read (channel[0], channel, 1) != 0);
  }
  sem_init (&semaphore, 0, 0);
  pthread_barrier_init (&barrier, nullptr, 2);
  first_lock.lock ();
  for (const Step &step : waits) {
    start ("waiter", [=] {
      meet (&n_missing);
      step ();
    });
  }
  meet (&n_missing);
  rest (HOLD_MS);
  _exit (0);
}

/* Each is kept from the one processor for as long as the others run. */
static void
play_crowd ()
{
  cpu_set_t one;

  CPU_ZERO (&one);
  CPU_SET (sched_getcpu (), &one);
  sched_setaffinity (0, sizeof one, &one);
  for (int i = 0; i < 4; i++)
    start ("rival", [] { compute (100); });
  join ();
}

SEEN int
on_signal ()
{
  return pause () + 1;
}

/* One of the idle threads comes to life after a long time. */
static void
play_idle ()
{
  for (int i = 0; i < 10; i++) {
    start ("idler", on_condition);
    start ("idler", on_signal);
  }
  sem_init (&semaphore, 0, 0);
  start ("late", [] {
    long began;

    on_semaphore ();
    began = now ();
    rest (HOLD_MS);
    printf ("waited %ld\n", now () - began);
    fflush (stdout);
    is_over = true;
    on_condition ();
  });
  compute (100);
  rest (5 * HOLD_MS);
  sem_post (&semaphore);
  while (!is_over)
    rest (50);
  _exit (0);
}

int
main (int argc, char **argv)
{
  std::string scene = argc > 1 ? argv[1] : "";

  if (scene == "cache")
    play_cache (compact, 25);
  else if (scene == "two-callers")
    play_cache (compact_twice, 5);
  else if (scene == "busy")
    play_cache (rehash, 8);
  else if (scene == "kinds")
    play_kinds ();
  else if (scene == "deadlock")
    play_deadlock ();
  else if (scene == "reuse")
    play_reuse ();
  else if (scene == "reasons")
    play_reasons ();
  else if (scene == "crowd")
    play_crowd ();
  else if (scene == "idle")
    play_idle ();
  else
    return 2;
  return 0;
}
