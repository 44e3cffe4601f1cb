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

record_programs = [
  executable('restrict', 'restrict.c', kwargs: as_released),
  executable('restrict-static', 'restrict.c', link_args: '-static', kwargs: as_released),
  executable('scenario', scenario_sources, link_args: '-Wl,-z,now', kwargs: as_released),
  executable('scenario-with-allocator', scenario_sources, 'allocator.c', kwargs: as_released),
  executable('scenario-with-asan', scenario_sources,
    c_args: ['-O1', '-fsanitize=address'], link_args: '-fsanitize=address', override_options: plain),
  executable('other-agent', 'other-agent.c', wire_sources,
    include_directories: src_inc, link_args: '-static', kwargs: as_released),
  shared_module('allocator', 'allocator.c', kwargs: as_released),
  shared_module('plugin-a', 'plugin.c', override_options: plain),
  shared_module('plugin-b', 'plugin.c', c_args: '-DNAME=inside_b', override_options: plain),
  shared_module('thrower', 'thrower.cc', override_options: plain),
]
