// The prebuilt RocksDB calls a two-argument Compress that the bundled snappy does not define.
#include <cstddef>

namespace snappy {

class Source;
class Sink;
struct CompressionOptions {
  int level = 1;
};

std::size_t Compress(Source* reader, Sink* writer, CompressionOptions options);

std::size_t Compress(Source* reader, Sink* writer) {
  return Compress(reader, writer, CompressionOptions{});
}

}  // namespace snappy
