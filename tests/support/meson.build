support_dep = declare_dependency(
  link_with: static_library('hw-test-support',
    'hw-test-exact.c',
    'hw-test-managed.c',
    'hw-test-profile.c',
    'hw-test-run.c',
    include_directories: tests_inc,
    dependencies: model_dep,
  ),
  include_directories: tests_inc,
  dependencies: model_dep,
)
