tsan_lib = static_library('hw-test-tsan', 'hw-test-tsan.c', dependencies: glib_dep)
tsan_dep = []
if get_option('b_sanitize') == 'thread'
  wrapped = ['g_async_queue_push', 'g_async_queue_timeout_pop', 'g_async_queue_try_pop',
    'g_atomic_rc_box_release_full', 'g_mutex_lock', 'g_mutex_unlock', 'g_once_init_enter',
    'g_once_init_leave', 'g_thread_pool_new', 'g_thread_pool_push']
  tsan_dep = declare_dependency(link_whole: tsan_lib, link_args: '-Wl,--wrap=' + ',--wrap='.join(wrapped))
endif

support_dep = declare_dependency(
  link_with: static_library('hw-test-support',
    'hw-test-exact.c',
    'hw-test-finding.c',
    'hw-test-heap.c',
    'hw-test-managed.c',
    'hw-test-profile.c',
    'hw-test-run.c',
    include_directories: tests_inc,
    dependencies: [model_dep, json_dep],
  ),
  include_directories: tests_inc,
  dependencies: [model_dep, json_dep, tsan_dep],
)
