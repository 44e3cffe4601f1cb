/* Built twice, so that two libraries have different functions at the same place. */

void PLUGIN (void);

void
PLUGIN (void)
{
}
