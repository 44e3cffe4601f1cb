subdir('harness')

# GTK's file chooser leaks, so only the `leaks` test looks for leaks.
ui_asan_options = 'detect_leaks=0:quarantine_size_mb=32'
ui_gtest = gtest + {'env': test_env + {'ASAN_OPTIONS': ui_asan_options}}

# Test programs are made in this folder, from which they find the build tree.
test('harness', executable('test-harness', 'test-harness.c', dependencies: ui_test_dep),
  suite: 'ui',
  kwargs: ui_gtest,
)

subdir('views')
foreach name : views_tests
  test('views-' + name,
    executable('test-views-' + name, 'views/test-@0@.c'.format(name), dependencies: views_test_dep),
    suite: 'ui',
    depends: views_test_needs,
    kwargs: ui_gtest,
  )
endforeach

subdir('shell')
foreach name : shell_tests
  test(name, executable('test-' + name, 'shell/test-@0@.c'.format(name), dependencies: shell_test_dep),
    suite: 'ui',
    depends: shell_test_needs,
    kwargs: ui_gtest,
  )
endforeach

test('leaks', executable('test-leaks', 'shell/test-leaks.c', dependencies: shell_test_dep),
  suite: 'leaks',
  depends: hotwick,
  kwargs: gtest,
)

test('desktop', find_program('desktop/test-desktop.py'),
  suite: 'ui',
  protocol: 'tap',
  env: {
    'ASAN_OPTIONS': ui_asan_options,
    'G_TEST_BUILDDIR': meson.project_build_root() / 'tests',
    'LC_ALL': 'C.UTF-8',
    'PYTHONPATH': ':'.join([meson.current_source_dir() / '../layers',
      meson.current_source_dir() / '../symbols']),
  },
  depends: [hotwick, hotwick_cli, translations],
  timeout: 600,
)
