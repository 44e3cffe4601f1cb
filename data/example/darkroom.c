/* Retouches a picture and compresses it. */

#include "example.h"

#include <math.h>

#define RADIUS 4
#define WINDOW 160

/* The weights never change, yet they are worked out for every pixel. */
static STEP float
gaussian_weight (int offset)
{
  return expf ((float) (-offset * offset) / RADIUS) / 3.54f;
}

static STEP void
blur_row (float *row)
{
  for (int x = RADIUS; x < WIDTH - RADIUS; x++) {
    float sum = 0;

    for (int offset = -RADIUS; offset <= RADIUS; offset++)
      sum += row[x + offset] * gaussian_weight (offset);
    row[x] = sum;
  }
}

static STEP void
correct_gamma (float *row)
{
  for (int x = 0; x < WIDTH; x++)
    row[x] = powf (fminf (row[x], 1), 1 / 2.2f);
}

static STEP void
retouch (Picture *picture)
{
  for (int y = 0; y < HEIGHT; y++) {
    blur_row (picture->pixels[y]);
    correct_gamma (picture->pixels[y]);
  }
}

static STEP int
find_longest_match (const unsigned char *bytes, int at)
{
  int longest = 0;

  for (int from = at > WINDOW ? at - WINDOW : 0; from < at; from++) {
    int length = 0;

    while (at + length < WIDTH && bytes[from + length] == bytes[at + length])
      length++;
    if (length > longest)
      longest = length;
  }
  return longest;
}

static STEP size_t
compress_row (const float *row)
{
  unsigned char bytes[WIDTH];
  size_t size = 0;

  for (int x = 0; x < WIDTH; x++)
    bytes[x] = (unsigned char) lroundf (row[x] * 255);
  for (int x = 0; x < WIDTH;) {
    int length = find_longest_match (bytes, x);

    size += length > 2 ? 2 : 1;
    x += length > 2 ? length : 1;
  }
  return size;
}

STEP size_t
develop_picture (Picture *picture)
{
  size_t size = 0;

  retouch (picture);
  for (int y = 0; y < HEIGHT; y++)
    size += compress_row (picture->pixels[y]);
  return size;
}
