symbols_test_dep = declare_dependency(
  link_with: static_library('hw-test-symbols', 'hw-test-symbols.c',
    dependencies: [support_dep, symbols_dep]),
  dependencies: [support_dep, symbols_dep],
)

foreach name : ['native', 'modules', 'managed']
  test(name, executable('test-' + name, 'test-' + name + '.c', dependencies: symbols_test_dep),
    suite: 'symbols', kwargs: gtest)
endforeach
