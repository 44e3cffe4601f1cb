add_languages('cpp', native: false)

scenario_sources = files(
  'scenario.c',
  'scenario-libraries.c',
  'scenario-processes.c',
  'scenario-signals.c',
  'scenario-stacks.c',
  'scenario-time.c',
)

# As a distribution builds programs, whatever Hotwick itself is built with.
as_released = {
  'c_args': ['-O2', '-fomit-frame-pointer', '-fno-ipa-icf'],
  'override_options': ['b_sanitize=none', 'b_coverage=false'],
}
plain = as_released['override_options']

restrict = executable('restrict', 'restrict.c', kwargs: as_released)
scenario = executable('scenario', scenario_sources, link_args: '-Wl,-z,now', kwargs: as_released)

record_programs = [
  restrict,
  scenario,
  executable('restrict-static', 'restrict.c', link_args: '-static', kwargs: as_released),
  executable('scenario-static', scenario_sources, link_args: ['-static', '-Wl,--no-warnings'], kwargs: as_released),
  executable('scenario-with-allocator', scenario_sources, 'allocator.c', kwargs: as_released),
  executable('scenario-with-asan', scenario_sources,
    c_args: ['-O1', '-fsanitize=address'], link_args: '-fsanitize=address', override_options: plain),
  executable('other-agent', 'other-agent.c', wire_sources,
    include_directories: src_inc, link_args: '-static', kwargs: as_released),
  executable('traced', 'traced.c', dependencies: dependency('threads'), kwargs: as_released),
  executable('sanitized', 'sanitized.c', kwargs: as_released),
  executable('shared-core', 'shared-core.c', kwargs: as_released),
  executable('followed', 'followed.c', link_args: '-static', kwargs: as_released),
  executable('periodic', 'periodic.c', kwargs: as_released),
  executable('listed', 'listed.c', kwargs: as_released),
  executable('dumped', 'dumped.c', kwargs: as_released),
  executable('masks', 'masks.c', kwargs: as_released),
  shared_module('allocator', 'allocator.c', kwargs: as_released),
  shared_module('plugin-a', 'plugin.c', override_options: plain),
  shared_module('plugin-b', 'plugin.c', c_args: '-DNAME=inside_b', override_options: plain),
  shared_module('thrower', 'thrower.cc', override_options: plain),
]

# Every call in the source must be a call in the program.
literal = ['-O0', '-g', '-fno-builtin', '-U_FORTIFY_SOURCE', '-fomit-frame-pointer']
record_programs += [
  executable('heap', 'heap.c', c_args: literal, override_options: plain),
  executable('heap-traced', 'heap.c', c_args: literal + '-finstrument-functions',
    override_options: plain),
  executable('heap-operators', 'heap-operators.cc', cpp_args: literal + '-std=c++17',
    override_options: plain),
  executable('heap-operators-with-allocator', 'heap-operators.cc', 'allocator.c',
    cpp_args: literal + '-std=c++17', link_args: '-Wl,-z,now', override_options: plain),
  shared_module('heap-operators', 'heap-operators.cc', cpp_args: literal + '-std=c++17',
    override_options: plain),
  executable('memory', 'memory.cc', override_options: plain,
    cpp_args: ['-O2', '-g', '-std=c++17', '-fno-builtin', '-fno-optimize-sibling-calls']),
  shared_module('heap-deep', 'heap-deep.c', c_args: literal, override_options: plain),
  shared_module('sized-frees', 'sized-frees.c', override_options: plain),
  shared_module('heap-a', 'heap-plugin.c', c_args: literal + ['-DNAME=plugin_a', '-DSIZE=100'],
    override_options: plain),
  shared_module('heap-b', 'heap-plugin.c', c_args: literal + ['-DNAME=plugin_b', '-DSIZE=200'],
    override_options: plain),
]

if has_i386
  as_32_bit = as_released + {'c_args': as_released['c_args'] + i386_args}
  record_programs += [
    executable('scenario-32', scenario_sources, link_args: i386_args + '-Wl,-z,now', kwargs: as_32_bit),
    executable('scenario-static-32', scenario_sources,
      link_args: i386_args + ['-static', '-Wl,--no-warnings'], kwargs: as_32_bit),
    executable('followed-32', 'followed.c', link_args: i386_args + '-static', kwargs: as_32_bit),
    executable('traced-32', 'traced.c', link_args: i386_args, kwargs: as_32_bit),
    executable('waiter-32', 'waiter.c', c_args: ['-O0', '-U_FORTIFY_SOURCE'] + i386_args,
      link_args: i386_args, override_options: plain),
    executable('restrict-static-32', 'restrict.c', link_args: i386_args + '-static', kwargs: as_32_bit),
    executable('heap-32', 'heap.c', c_args: literal + i386_args, link_args: i386_args,
      override_options: plain),
    shared_module('heap-deep-32', 'heap-deep.c', c_args: literal + i386_args, link_args: i386_args,
      override_options: plain),
    executable('old-threads-32', 'old-threads.c', link_args: i386_args, kwargs: as_32_bit),
  ]
  foreach name : ['a', 'b']
    record_programs += shared_module('plugin-@0@-32'.format(name), 'plugin.c',
      c_args: i386_args + ('-DNAME=inside_' + name), link_args: i386_args, override_options: plain)
  endforeach
endif

record_programs += executable('served', 'served.c',
  c_args: ['-O2', '-fno-ipa-icf'],
  dependencies: dependency('threads'),
  override_options: plain,
)

foreach build, flags : {
  'O2': ['-O2', '-fomit-frame-pointer'],
  'O0': ['-O0', '-U_FORTIFY_SOURCE', '-fno-omit-frame-pointer'],
  'fp': ['-O2', '-fno-omit-frame-pointer'],
}
  record_programs += executable('waiter-' + build, 'waiter.c',
    c_args: flags + ['-fno-ipa-icf'],
    dependencies: dependency('threads'),
    override_options: plain,
  )
endforeach

sysprof_dep = dependency('sysprof-capture-4', required: false, include_type: 'system')
marker = []
if sysprof_dep.found()
  marker = [
    executable('marker', 'marker.c', dependencies: sysprof_dep, kwargs: as_released),
    executable('marker-with-asan', 'marker.c', dependencies: sysprof_dep,
      c_args: '-fsanitize=address', link_args: '-fsanitize=address', override_options: plain),
  ]
endif

contender = executable('contender', 'contender.cc',
  cpp_args: ['-O2', '-std=c++17'],
  dependencies: dependency('threads'),
  override_options: plain,
)

# Go compiles this. The target tells the linter how to read it.
shared_module('cross', 'go/cross.c', build_by_default: false)
