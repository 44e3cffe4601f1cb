record_programs = [executable('restrict', 'restrict.c')]
