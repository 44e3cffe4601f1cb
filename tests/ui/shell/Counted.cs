// A program whose objects and lines are known: see test-modes.c.
class Link {
  public Link Next;
}

static class Counted {
  static Link Build(int length) {
    Link head = null;
    for (int i = 0; i < length; i++)
      head = new Link { Next = head };
    return head;
  }

  static Link Build(string length) {
    return Build(int.Parse(length));
  }

  static int Main(string[] args) {
    return (args.Length > 0 ? Build(args[0]) : Build(50000)) != null ? 0 : 1;
  }
}
