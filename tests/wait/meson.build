foreach name : ['account', 'attach', 'by-time', 'cancellation', 'frames', 'locks', 'reasons',
  'remote', 'running', 'wall']
  test(name, executable('test-' + name, 'test-@0@.c'.format(name), dependencies: record_test_dep),
    suite: 'wait',
    depends: [record_test_needs, contender],
    kwargs: gtest,
  )
endforeach

# Its test compiles this itself. The target tells the linter how to read it.
shared_module('cancellation', 'cancellation.c', c_args: '-DLIBRARY', build_by_default: false)
