test('builder', executable('test-builder', 'test-builder.c', dependencies: support_dep),
  suite: 'model', kwargs: gtest)
