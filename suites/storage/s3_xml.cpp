#include "suites/storage/s3_xml.hpp"

#include <boost/property_tree/xml_parser.hpp>

#include <sstream>

namespace gpubench::storage {
namespace {

using XmlTree = boost::property_tree::ptree;

// What `read` makes of the top element, if that has this name and all that `read` asks for.
template <class Read>
auto read_document(const std::string& xml, const char* top, const Read& read)
    -> std::optional<decltype(read(XmlTree{}))> {
  try {
    std::istringstream text(xml.substr(std::min(xml.find('<'), xml.size())));
    XmlTree document;
    boost::property_tree::read_xml(text, document);
    return read(document.get_child(top));
  } catch (const boost::property_tree::ptree_error&) {
    return std::nullopt;
  }
}

}  // namespace

std::optional<S3ErrorBody> parse_error_body(const std::string& xml) {
  return read_document(xml, "Error", [](const XmlTree& error) {
    return S3ErrorBody{error.get<std::string>("Code"), error.get("Message", "")};
  });
}

std::optional<ListingPage> parse_listing(const std::string& xml) {
  return read_document(xml, "ListBucketResult", [](const XmlTree& result) {
    ListingPage page;
    for (const auto& [name, entry] : result) {
      if (name == "Contents") {
        page.objects.push_back({entry.get<std::string>("Key"), entry.get<std::int64_t>("Size")});
      } else if (name == "CommonPrefixes") {
        page.prefixes.push_back(entry.get<std::string>("Prefix"));
      }
    }
    if (result.get("IsTruncated", false)) {
      page.next_token = result.get<std::string>("NextContinuationToken");
    }
    return page;
  });
}

std::optional<std::string> parse_upload_id(const std::string& xml) {
  return read_document(xml, "InitiateMultipartUploadResult",
                       [](const XmlTree& result) { return result.get<std::string>("UploadId"); });
}

std::optional<std::vector<std::string>> parse_upload_ids(const std::string& xml,
                                                         const std::string& of_key) {
  return read_document(xml, "ListMultipartUploadsResult", [&](const XmlTree& result) {
    std::vector<std::string> ids;
    for (const auto& [name, entry] : result) {
      if (name == "Upload" && entry.get<std::string>("Key") == of_key) {
        ids.push_back(entry.get<std::string>("UploadId"));
      }
    }
    return ids;
  });
}

bool is_completed_upload(const std::string& xml) {
  return read_document(xml, "CompleteMultipartUploadResult", [](const XmlTree&) { return true; })
      .has_value();
}

std::string completion_xml(const std::vector<std::string>& etags) {
  XmlTree document;
  XmlTree& parts = document.add_child("CompleteMultipartUpload", {});
  parts.put("<xmlattr>.xmlns", "http://s3.amazonaws.com/doc/2006-03-01/");
  for (int number = 0; const std::string& etag : etags) {
    XmlTree& part = parts.add_child("Part", {});
    part.put("PartNumber", ++number);
    part.put("ETag", etag);
  }
  std::ostringstream text;
  boost::property_tree::write_xml(text, document);
  return text.str();
}

}  // namespace gpubench::storage
