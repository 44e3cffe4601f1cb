complete -c hotwick -l help -s h -d 'Show the usage'
complete -c hotwick -l version -d 'Show the version'
