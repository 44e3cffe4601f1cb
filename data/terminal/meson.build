# The man page and completions of hotwick-cli are made from its own --help, so they cannot drift.
terminal_files = custom_target('terminal-files',
  output: ['hotwick-cli.1', 'hotwick-cli', '_hotwick-cli', 'hotwick-cli.fish'],
  command: [find_program('generate.py'), hotwick_cli, '@OUTPUT@'],
  depend_files: ['hotwick-cli.1.in', 'hotwick-cli.bash.in'],
  install: true,
  install_dir: [
    get_option('mandir') / 'man1',
    datadir / 'bash-completion/completions',
    datadir / 'zsh/site-functions',
    datadir / 'fish/vendor_completions.d',
  ],
)

install_man('hotwick.1')
install_data('hotwick.bash', rename: 'hotwick', install_dir: datadir / 'bash-completion/completions')
install_data('_hotwick', install_dir: datadir / 'zsh/site-functions')
install_data('hotwick.fish', install_dir: datadir / 'fish/vendor_completions.d')
