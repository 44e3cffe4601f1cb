traced = as_released + {'c_args': as_released['c_args'] + '-finstrument-functions'}
rounds_sources = files('programs/rounds.c')

brief = traced + {'c_args': traced['c_args'] + ['-DBRIEF', '-fno-builtin-malloc']}

harm_needs = [
  hotwick_cli, record_helpers, record_programs,
  executable('soak', 'programs/soak.c', rounds_sources, include_directories: tests_inc,
    kwargs: as_released),
  executable('soak-traced', 'programs/soak.c', rounds_sources, include_directories: tests_inc,
    kwargs: traced),
  shared_module('rounds', rounds_sources, include_directories: tests_inc, kwargs: as_released),
  executable('beats', 'programs/beats.c', include_directories: tests_inc, kwargs: traced),
  executable('scenario-brief', scenario_sources, link_args: '-Wl,-z,now', kwargs: brief),
  executable('scenario-brief-with-allocator', scenario_sources, kwargs: brief,
    link_whole: static_library('allocator', '../record/programs/allocator.c', kwargs: as_released)),
  executable('scenario-brief-with-asan', scenario_sources,
    c_args: brief['c_args'] + '-fsanitize=address', link_args: '-fsanitize=address',
    override_options: plain),
]
starter_sources = files('programs/starter.c', 'programs/starter-limits.c')
harm_needs += [
  executable('starter', starter_sources, kwargs: as_released),
  executable('starter-static', starter_sources, link_args: '-static', kwargs: as_released),
]
if has_i386
  harm_needs += executable('starter-32', starter_sources, link_args: i386_args, kwargs: as_32_bit)
endif
foreach linker : ['lld', 'mold']
  if cc.has_link_argument('-fuse-ld=' + linker)
    harm_needs += executable('linked-by-' + linker, scenario_sources, kwargs: brief,
      link_args: ['-fuse-ld=' + linker, '-Wl,-z,now'])
  endif
endforeach
foreach name : ['a', 'b']
  harm_needs += shared_module('brief-' + name, '../record/programs/plugin.c',
    c_args: brief['c_args'] + ('-DNAME=inside_' + name), override_options: plain)
endforeach

foreach name : ['children', 'faults', 'footprint', 'job', 'output', 'pitfalls', 'soak']
  test(name, find_program('test-@0@.py'.format(name)),
    env: {'HW_TEST_BUILD': meson.project_build_root(), 'LC_ALL': 'C.UTF-8',
          'PYTHONDONTWRITEBYTECODE': '1'},
    depends: harm_needs, suite: 'harm', protocol: 'tap', timeout: 600)
endforeach

alias_target('harm-programs', harm_needs)
