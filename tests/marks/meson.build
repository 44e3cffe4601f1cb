namesakes = executable('namesakes', 'namesakes.c',
  link_with: shared_library('namesakes', 'namesakes.c',
    c_args: '-DLIBRARY', link_args: '-Wl,-z,now', override_options: plain),
  override_options: plain,
)

styler = executable('styler', 'styler.c',
  dependencies: dependency('gtk4', include_type: 'system'),
  override_options: plain,
)

test('marks', executable('test-marks', 'test-marks.c', dependencies: record_test_dep),
  suite: 'marks',
  depends: [record_helpers, hotwick_cli, restrict, marker, namesakes, styler],
  kwargs: gtest,
)

stutter = executable('stutter', 'stutter.c',
  c_args: ['-O2', '-g', '-fno-optimize-sibling-calls'],
  dependencies: dependency('gtk4', include_type: 'system'),
  override_options: plain,
)
