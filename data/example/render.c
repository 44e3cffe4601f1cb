/* Traces rays through a ring of marble spheres. */

#include "example.h"

#include <math.h>

#define N_SPHERES 14
#define MAX_BOUNCES 3

typedef struct {
  float x, y, z;
} Vector;

typedef struct {
  Vector centre;
  float radius;
} Sphere;

typedef struct {
  Vector origin, direction;
} Ray;

static float
dot (Vector a, Vector b)
{
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

static Vector
add_scaled (Vector a, Vector b, float scale)
{
  return (Vector){ a.x + b.x * scale, a.y + b.y * scale, a.z + b.z * scale };
}

static Vector
normalise (Vector a)
{
  return add_scaled ((Vector){ 0 }, a, 1 / sqrtf (dot (a, a)));
}

static float
intersect_sphere (const Sphere *sphere, const Ray *ray)
{
  Vector offset = add_scaled (sphere->centre, ray->origin, -1);
  float along = dot (offset, ray->direction);
  float square = sphere->radius * sphere->radius - dot (offset, offset) + along * along;

  return square < 0 ? -1 : along - sqrtf (square);
}

static STEP const Sphere *
find_nearest (const Sphere *scene, const Ray *ray, float *distance)
{
  const Sphere *nearest = NULL;

  *distance = INFINITY;
  for (int i = 0; i < N_SPHERES; i++) {
    float found = intersect_sphere (&scene[i], ray);

    if (found > 0.01f && found < *distance) {
      *distance = found;
      nearest = &scene[i];
    }
  }
  return nearest;
}

static STEP float
soft_shadow (const Sphere *scene, Vector point, Vector normal)
{
  float light = 0, distance;

  for (int i = 0; i < 4; i++) {
    Ray ray = { point, normalise ((Vector){ 0.4f + 0.1f * (float) i, 1, -0.5f }) };

    if (find_nearest (scene, &ray, &distance) == NULL)
      light += fmaxf (dot (normal, ray.direction), 0) / 4;
  }
  return light;
}

static STEP float
turbulence (Vector point)
{
  float sum = 0;

  for (int octave = 1; octave <= 16; octave *= 2)
    sum += sinf ((point.x + point.y) * (float) octave) * cosf (point.z * (float) octave) /
           (float) octave;
  return sum;
}

static STEP float
marble_texture (Vector point)
{
  return 0.6f + 0.4f * sinf (4 * turbulence (point));
}

static STEP float
shade_surface (const Sphere *scene, Vector point, Vector normal)
{
  return marble_texture (point) * (0.1f + soft_shadow (scene, point, normal));
}

/* Recursion is one of the things there is to see here. MAX_BOUNCES bounds it. */
static STEP float
trace_ray (const Sphere *scene, const Ray *ray, int bounces) // NOLINT(misc-no-recursion)
{
  float distance, brightness;
  const Sphere *sphere = find_nearest (scene, ray, &distance);
  Vector point, normal;
  Ray reflected;

  if (sphere == NULL)
    return expf (-2 * fabsf (ray->direction.y));

  point = add_scaled (ray->origin, ray->direction, distance);
  normal = normalise (add_scaled (point, sphere->centre, -1));
  brightness = shade_surface (scene, point, normal);
  if (bounces == MAX_BOUNCES)
    return brightness;

  reflected =
      (Ray){ point, add_scaled (ray->direction, normal, -2 * dot (ray->direction, normal)) };
  return 0.7f * brightness + 0.3f * trace_ray (scene, &reflected, bounces + 1);
}

static STEP void
render_row (const Sphere *scene, float *row, int y)
{
  for (int x = 0; x < WIDTH; x++) {
    Vector through = { (float) x / WIDTH - 0.5f, 0.1f - (float) y / WIDTH, 1 };
    Ray ray = { { 0, 3, -9 }, normalise (through) };

    row[x] = trace_ray (scene, &ray, 0);
  }
}

STEP void
render_picture (Picture *picture, int number)
{
  Sphere scene[N_SPHERES] = { { { 0, -101, 0 }, 100 }, { { 0, 1, 0 }, 2 } };

  for (int i = 2; i < N_SPHERES; i++) {
    float angle = (float) i * 0.52f + (float) number * 0.05f;

    scene[i] = (Sphere){ { 3.4f * cosf (angle), -0.2f, 3.4f * sinf (angle) }, 0.8f };
  }
  for (int y = 0; y < HEIGHT; y++)
    render_row (scene, picture->pixels[y], y);
}
