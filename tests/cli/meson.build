test('cli', executable('test-cli', 'test-cli.c', dependencies: [support_dep, store_dep, json_dep]),
  depends: [hotwick_cli, record_helpers], suite: 'cli', kwargs: gtest)
test('cli-heap',
  executable('test-heap', 'test-heap.c', dependencies: [support_dep, store_dep, json_dep]),
  depends: hotwick_cli, suite: 'cli', kwargs: gtest)
