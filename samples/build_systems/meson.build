# Needs fermata on the PATH, and fermata.pc where pkg-config finds it.
project('countdown', 'cpp', default_options: ['cpp_std=c++17'])

# The tool must get every flag that changes the meaning of the source.
flags = ['-DNDEBUG']

lower = generator(find_program('fermata'),
  output: '@BASENAME@.fermata.cpp',
  depfile: '@BASENAME@.fermata.d',
  arguments: ['@INPUT@', '-o', '@OUTPUT@', '--depfile', '@DEPFILE@',
              '--compiler', ' '.join(meson.get_compiler('cpp').cmd_array()),
              '--', '-std=' + get_option('cpp_std'), get_option('cpp_args'), '@EXTRA_ARGS@'])

executable('countdown', lower.process('countdown.cpp', extra_args: flags),
  cpp_args: flags,
  dependencies: dependency('fermata'))
