sampler_sources = files(
  'core/hw-arch.c',
  'core/hw-bpf.c',
  'core/hw-clocks.c',
  'core/hw-lines.c',
  'core/hw-link.c',
  'core/hw-maps.c',
  'core/hw-go-module.c',
  'core/hw-modules.c',
  'core/hw-sampler.c',
  'core/hw-seccomp.c',
  'core/hw-signal.c',
  'core/hw-thread.c',
  'core/hw-walk.c',
  'native/hw-next.c',
)

agent_sources = sampler_sources + files(
  'alloc/hw-blocks.c',
  'alloc/hw-alloc-counter.c',
  'alloc/hw-fingerprint.c',
  'alloc/hw-alloc-tracker.c',
  'alloc/hw-objects.c',
  'alloc/hw-word-map.c',
  'calls/hw-call-table.c',
  'calls/hw-managed-calls.c',
  'calls/hw-native-calls.c',
  'calls/hw-tracer.c',
  'calls/hw-wrap-jumps.c',
  'core/hw-agent.c',
  'core/hw-child.c',
  'core/hw-environment.c',
  'core/hw-footprint.c',
  'coreclr/hw-clr-alloc.c',
  'coreclr/hw-clr-barrier.c',
  'coreclr/hw-clr-calls.c',
  'coreclr/hw-clr-code.c',
  'coreclr/hw-clr-collections.c',
  'coreclr/hw-clr-events.c',
  'coreclr/hw-clr-fast-path.c',
  'coreclr/hw-clr-hooks-x86.c',
  'coreclr/hw-clr-il.c',
  'coreclr/hw-clr-image.c',
  'coreclr/hw-clr-inlining.c',
  'coreclr/hw-clr-layout-x86.c',
  'coreclr/hw-clr-lines.c',
  'coreclr/hw-clr-names.c',
  'coreclr/hw-clr-pipe.c',
  'coreclr/hw-clr-pool.c',
  'coreclr/hw-clr-precompiled.c',
  'coreclr/hw-clr-profiler.c',
  'coreclr/hw-clr-rewrite.c',
  'coreclr/hw-clr-startup.c',
  'coreclr/hw-clr-threads.c',
  'coreclr/hw-clr-wall.c',
  'managed/hw-blocked.c',
  'managed/hw-events.c',
  'managed/hw-managed.c',
  'managed/hw-numbers.c',
  'mono/hw-mono-alloc.c',
  'mono/hw-mono-api.c',
  'mono/hw-mono-calls.c',
  'mono/hw-mono-code.c',
  'mono/hw-mono-events.c',
  'mono/hw-mono-lines.c',
  'mono/hw-mono-names.c',
  'mono/hw-mono-ranges.c',
  'mono/hw-mono-transitions.c',
  'mono/hw-mono.c',
  'native/hw-wrap-exec.c',
  'native/hw-wrap-limits.c',
  'native/hw-wrap-seccomp.c',
  'native/hw-wrap-signals.c',
  'native/hw-wrap-syscall.c',
  'native/hw-wrap-threads.c',
  'v8/hw-v8.c',
) + v8_sources

# It runs inside programs that were built without sanitizers, so it never has one. It binds at load
# time because the lazy binder is not safe in a signal handler, and starts first so that other
# libraries' constructors are sampled.
agent_settings = {
  'include_directories': src_inc,
  'gnu_symbol_visibility': 'hidden',
  'c_args': ['-O2', '-U_FORTIFY_SOURCE', '-ftls-model=initial-exec'],
  'link_args': ['-Wl,-z,now', '-Wl,-z,nodelete', '-Wl,-z,initfirst'],
  'override_options': ['b_sanitize=none', 'b_coverage=false'],
  'install': true,
  'install_dir': pkglibdir,
}
agent = shared_library('hotwick-agent', agent_sources, wire_sources, unwind_sources,
  code_analysis_sources,
  'core/hw-arch-x86-64.c',
  kwargs: agent_settings,
)

# The same with malloc() wrapped, which other modes should not pay for.
alloc_agent = shared_library('hotwick-agent-alloc',
  'alloc/hw-allocator.c',
  'alloc/hw-exports.c',
  'alloc/hw-wrap-frees.c',
  'alloc/hw-wrap-malloc.c',
  'alloc/hw-wrap-new.c',
  objects: agent.extract_all_objects(recursive: true),
  kwargs: agent_settings,
)

# A .NET process that is already running loads the second of these, which brings the first. Only the
# second is ever unloaded, since the first holds the signal handler.
attach_core = shared_library('hotwick-attach-core',
  'attach/hw-adopted.c',
  'attach/hw-holds.c',
  'attach/hw-unnamed-code.c',
  'core/hw-arch-x86-64.c',
  'managed/hw-blocked.c',
  sampler_sources, wire_sources, unwind_sources, code_analysis_sources,
  kwargs: agent_settings + {
    'gnu_symbol_visibility': 'default',
    'link_args': ['-Wl,-z,now', '-Wl,-z,nodelete', '-Wl,-Bsymbolic'],
  },
)
attach_agent = shared_library('hotwick-attach',
  'attach/hw-clr-attach.c',
  'attach/hw-polls.c',
  'coreclr/hw-clr-barrier.c',
  'coreclr/hw-clr-code.c',
  'coreclr/hw-clr-collections.c',
  'coreclr/hw-clr-events.c',
  'coreclr/hw-clr-image.c',
  'coreclr/hw-clr-names.c',
  'coreclr/hw-clr-pipe.c',
  'coreclr/hw-clr-pool.c',
  'coreclr/hw-clr-profiler.c',
  'coreclr/hw-clr-threads.c',
  'coreclr/hw-clr-wall.c',
  'managed/hw-events.c',
  'managed/hw-managed.c',
  'managed/hw-numbers.c',
  link_with: attach_core,
  install_rpath: '$ORIGIN',
  kwargs: agent_settings + {'c_args': ['-O2'], 'link_args': ['-Wl,-z,now']},
)

i386_args = ['-m32', '-march=i686']
has_i386 = get_option('i386').require(
  not get_option('i386').disabled() and cc.links(
    '#include <dlfcn.h>\n#include <errno.h>\nint main (void) { return _dl_find_object (0, 0); }',
    args: i386_args + '-D_GNU_SOURCE', name: '32-bit x86 program'),
  error_message: 'The compiler cannot build 32-bit programs. Install gcc-multilib.',
).allowed()
i386_agents = []
if has_i386
  subdir('i686')
endif
