#include "suites/storage/s3_store.hpp"

#include <charconv>

#include <gpubench/detail/text.hpp>

#include "suites/storage/s3_reader.hpp"
#include "suites/storage/s3_writers.hpp"
#include "suites/storage/s3_xml.hpp"
#include "suites/storage/scratch.hpp"

namespace gpubench::storage {
namespace {

std::string key_prefix(const fs::path& folder) {
  return object_name((folder / "").native()).key;
}

class S3Store final : public Store {
 public:
  // A listing, since the answer to a HEAD would not say what is wrong.
  S3Store(const fs::path& root, const S3Settings& settings, Progress& progress)
      : Store(root), client_(settings, *this, progress) {
    list_page({{"prefix", key_prefix(root)}, {"max-keys", "1"}});
  }

  std::optional<fs::space_info> space() const override { return std::nullopt; }
  bool shares_file_system_with(const fs::path& /*local_folder*/) const override { return false; }
  std::int64_t retries() const override { return client_.retries(); }

  std::error_code list(const fs::path& folder, const Visitor& visit) override {
    const std::string prefix = key_prefix(folder);
    const auto visit_key = [&](std::string_view key, bool is_folder) {
      // Some tools make an empty object of the folder's own name.
      if (key.size() > prefix.size()) {
        key.remove_prefix(prefix.size());
        visit(std::string(key.substr(0, key.find('/'))), is_folder);
      }
    };
    list_pages({{"prefix", prefix}, {"delimiter", "/"}}, [&](const ListingPage& page) {
      for (const ListingPage::Object& object : page.objects) {
        visit_key(object.key, false);
      }
      for (const std::string& subfolder : page.prefixes) {
        visit_key(subfolder, true);
      }
    });
    return {};
  }

  bool exists(const std::string& path) override { return size_of(path).has_value(); }

  std::optional<std::int64_t> size_of(const std::string& path) override {
    const S3Response head = client_.send({.method = "HEAD", .path = path, .may_be_absent = true});
    if (head.is_absent) {
      return std::nullopt;
    }
    const std::string& digits = head.content_length;
    std::int64_t bytes = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), bytes).ec != std::errc()) {
      client_.reject_response(path, "an object without its size");
    }
    return bytes;
  }

  // By the keys' hashes, which for millions of objects take a fraction of the keys' memory.
  SizeLookup sizes_under(const fs::path& folder) override {
    using Entry = std::pair<std::uint64_t, std::int64_t>;
    const auto sizes = std::make_shared<std::vector<Entry>>();
    list_pages({{"prefix", key_prefix(folder)}}, [&](const ListingPage& page) {
      for (const ListingPage::Object& object : page.objects) {
        sizes->emplace_back(stable_hash(object.key), object.bytes);
      }
    });
    std::ranges::sort(*sizes);
    return [sizes](const std::string& path) -> std::optional<std::int64_t> {
      const auto found =
          std::ranges::equal_range(*sizes, stable_hash(object_name(path).key), {}, &Entry::first);
      return found.empty() ? std::nullopt : std::optional(found.front().second);
    };
  }

  void make_folder(const fs::path& /*folder*/) override {}

  void require_writable() override {
    const std::string probe = root() / unique_folder_name();
    client_.send({"PUT", probe});
    try {
      remove({Leftover::Kind::file, probe});
    } catch (const UsageError& refusal) {
      throw UsageError(std::string(refusal.what()) + "; that empty object is left");
    }
  }

  std::unique_ptr<Reader> make_reader(const ReadOptions& /*options*/) override {
    return make_object_reader(client_);
  }

  std::unique_ptr<Writer> create(const NewFile& file) override {
    return make_object_writer(client_, file);
  }

  double share_in_holes(const std::string& /*path*/, bool /*may_evict*/) override { return 0; }

  void sync() override {}

  std::unique_ptr<StateWriter> make_state_writer(std::int64_t /*largest_file_bytes*/,
                                                 std::int64_t ranks) override {
    return make_state_object_writer(client_, state_readers(ranks));
  }

  // As DLIO: 16 requests in flight over all ranks, and at least two for each.
  int state_readers(std::int64_t ranks) const override {
    return static_cast<int>(std::max<std::int64_t>(2, (16 + ranks - 1) / ranks));
  }

  bool has_direct_io(const std::string& /*path*/) override { return true; }
  Medium medium_of(const std::string& /*path*/) override { return Medium::object_store; }
  std::optional<double> cached_share(const FileList& /*files*/) override { return 0; }
  void evict(const FileList& /*files*/) override {}

  void remove(const Leftover& leftover) override {
    S3Request request{.method = "DELETE", .path = leftover.path, .may_be_absent = true};
    if (leftover.kind == Leftover::Kind::file) {
      client_.send(request);
    } else if (leftover.kind == Leftover::Kind::upload) {
      for (const std::string& id : leftover.upload_id.empty() ? open_uploads(leftover.path)
                                                              : std::vector{leftover.upload_id}) {
        request.query = {{"uploadId", id}};
        client_.send(request);
      }
    }
  }

 private:
  std::vector<std::string> open_uploads(const std::string& path) {
    const auto [bucket, key] = object_name(path);
    const S3Response listing =
        client_.send({"GET", "s3://" + bucket, {{"prefix", key}, {"uploads", ""}}});
    std::optional<std::vector<std::string>> ids = parse_upload_ids(listing.body, key);
    if (!ids) {
      client_.reject_response(path, "no listing of its uploads");
    }
    return std::move(*ids);
  }

  ListingPage list_page(Query query) {
    query.emplace_back("list-type", "2");
    const std::string bucket = "s3://" + object_name(root().native()).bucket;
    std::optional<ListingPage> page = parse_listing(client_.send({"GET", bucket, query}).body);
    if (!page) {
      client_.reject_response(bucket, "no listing of the bucket");
    }
    return std::move(*page);
  }

  void list_pages(const Query& query, const std::function<void(const ListingPage&)>& use) {
    std::string token;
    do {
      Query continued = query;
      if (!token.empty()) {
        continued.emplace_back("continuation-token", token);
      }
      const ListingPage page = list_page(continued);
      if (!token.empty() && page.next_token == token) {
        client_.reject_response(root(), "the same page of a listing twice");
      }
      use(page);
      token = page.next_token;
    } while (!token.empty());
  }

  S3Client client_;
};

}  // namespace

std::unique_ptr<Store> open_s3_store(const fs::path& root, const S3Settings& settings,
                                     Progress& progress) {
  return std::make_unique<S3Store>(root, settings, progress);
}

}  // namespace gpubench::storage
