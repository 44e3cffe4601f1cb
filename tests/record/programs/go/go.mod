module example.com/scenes

go 1.18

require example.com/fetched v1.2.3
