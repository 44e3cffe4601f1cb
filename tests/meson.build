tests_inc = include_directories('.')

test_env = {
  'DEBUGINFOD_URLS': '',
  'G_DEBUG': 'fatal-warnings',
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_TEST_BUILDDIR': meson.current_build_dir(),
  'GIO_USE_VFS': 'local',
  'LC_ALL': 'C.UTF-8',
}

# Pass as `kwargs` to test(), for a GTest program.
gtest = {'protocol': 'tap', 'args': ['--tap', '--keep-going'], 'env': test_env, 'timeout': 600}

subdir('support')
subdir('layers')
subdir('unwind')
subdir('model')
subdir('store')
subdir('query')
subdir('formats')
subdir('record')
subdir('symbols')
subdir('dotnet')
subdir('calls')
subdir('mono')
subdir('python')
subdir('wait')
subdir('marks')
subdir('harm')
subdir('cli')
subdir('reading')
subdir('fuzz')
subdir('ui')
subdir('install')
