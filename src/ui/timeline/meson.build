ui_sources += files(
  'hw-lanes.c',
  'hw-ruler.c',
  'hw-timeline-canvas.c',
  'hw-timeline-painter.c',
  'hw-timeline-text.c',
  'hw-timeline-view.c',
)
