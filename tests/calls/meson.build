foreach name : ['native', 'managed', 'lines']
  test(name, executable('test-' + name, 'test-' + name + '.c', dependencies: record_test_dep),
    suite: 'calls', depends: record_test_needs, kwargs: gtest)
endforeach

# The tests compile these themselves, in several ways. The target tells the linter how to read them.
executable('calls', 'programs/calls.c', 'programs/plugin.c', c_args: '-DPLUGIN=plugin',
  dependencies: dependency('threads'), build_by_default: false)
