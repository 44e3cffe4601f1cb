test_formats_dep = declare_dependency(
  link_with: static_library('hw-test-formats', 'hw-test-formats.c', 'hw-test-nettrace.c',
    'hw-test-perf.c', dependencies: [formats_dep, random_profile_dep, zstd_dep]),
  dependencies: [formats_dep, random_profile_dep],
)

formats_spin = executable('spin', 'spin.c',
  c_args: ['-g', '-fno-omit-frame-pointer'],
  override_options: ['optimization=0', 'b_sanitize=none', 'b_coverage=false'])

add_languages('cpp', native: false)
formats_heap = executable('heap', 'heap.cc', cpp_args: '-g',
  override_options: ['optimization=0', 'b_sanitize=none', 'b_coverage=false'])

foreach name : ['exporters', 'importers', 'input', 'nettrace', 'perf-data', 'producers']
  test(name, executable('test-' + name, 'test-@0@.c'.format(name), dependencies: test_formats_dep),
    depends: [formats_spin, formats_heap, hotwick_cli], suite: 'formats', kwargs: gtest)
endforeach

write_session = executable('write-session', 'write-session.c', dependencies: store_dep)
test('html', find_program('test-html.py'),
  env: {'HW_TEST_BUILD': meson.project_build_root(), 'LC_ALL': 'C.UTF-8'},
  depends: [hotwick_cli, record_helpers, formats_spin, write_session],
  suite: 'formats', protocol: 'tap', timeout: 600)
