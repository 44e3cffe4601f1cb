/* Something to profile: a small studio that renders pictures, develops them and keeps a catalogue.
 * Parts of it are slow on purpose. */
#pragma once

#include <stddef.h>

/* A function that stays one in the optimised program. The others may be inlined. */
#define STEP __attribute__ ((noinline, noclone))

#define WIDTH 320
#define HEIGHT 200

typedef struct {
  float pixels[HEIGHT][WIDTH];
} Picture;

void render_picture (Picture *picture, int number);
/* Changes @picture, and returns its size in bytes once compressed. */
size_t develop_picture (Picture *picture);
/* Returns how many captions match a search. One thread at a time. */
int update_catalogue (unsigned seed);
