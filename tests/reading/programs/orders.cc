// The hot function is in a thread's lambda, behind std::function and std::sort.
#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace shop {

__attribute__ ((noinline)) unsigned long
hot_price (unsigned long order)
{
  for (int i = 0; i < 200; i++)
    order = order * 6364136223846793005 + (order >> 7);
  return order;
}

struct ByPrice {
  __attribute__ ((noinline)) bool
  operator() (unsigned long a, unsigned long b) const
  {
    return hot_price (a) < hot_price (b);
  }
};

std::size_t
sort_orders ()
{
  std::vector<unsigned long> orders;
  std::map<std::string, std::vector<unsigned long>> index;

  for (unsigned long i = 0; i < 20000; i++) {
    orders.push_back (i);
    index[std::to_string (i)].push_back (i);
  }
  std::sort (orders.begin (), orders.end (), ByPrice ());
  return index.size ();
}

} // namespace shop

int
main ()
{
  std::function<std::size_t ()> job = [] { return shop::sort_orders (); };

  std::thread (job).join ();
}
