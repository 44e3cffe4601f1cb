test('marks', executable('test-marks', 'test-marks.c', dependencies: record_test_dep),
  suite: 'marks',
  depends: [record_helpers, hotwick_cli, restrict, marker],
  kwargs: gtest,
)

stutter = executable('stutter', 'stutter.c',
  c_args: ['-O2', '-g', '-fno-optimize-sibling-calls'],
  dependencies: dependency('gtk4', include_type: 'system'),
  override_options: plain,
)
