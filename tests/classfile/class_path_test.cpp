#include "classfile/class_path.hpp"

#include <gtest/gtest.h>
#include <unistd.h>
#include <zip.h>

#include <map>

#include "tests/harness/files.hpp"

namespace craton::classfile {
namespace {

using Entries = std::map<std::string, std::string>;

class ClassPathTest : public testing::Test {
 protected:
  std::string zipped(const Entries& entries, int32_t method = ZIP_CM_DEFLATE, const std::string& comment = "") const {
    const std::string path = folder / "made.zip";
    zip_t* archive = zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
    for (const auto& [name, contents] : entries) {
      zip_source_t* source = zip_source_buffer(archive, contents.data(), contents.size(), 0);
      zip_set_file_compression(archive, zip_file_add(archive, name.c_str(), source, 0), method, 1);
    }
    zip_set_archive_comment(archive, comment.data(), comment.size());
    EXPECT_EQ(zip_close(archive), 0);
    return harness::read_file(path);
  }

  static std::string find(const ClassPath& path, std::string_view name) {
    const auto found = path.find(name);
    if (!found) return found.error().message;
    return *found ? std::string((*found)->bytes.begin(), (*found)->bytes.end()) : "absent";
  }

  // The class A in a jar of these bytes, or the error.
  std::string find_in(const std::string& bytes) const {
    harness::write_file(jar, bytes);
    ClassPath path;
    const Result<void> appended = path.append(jar);
    return appended ? find(path, "A") : appended.error().message;
  }

  const harness::TempDir folder;
  const std::string jar = folder / "my lib.jar";
  const std::string script = "#!/bin/sh\nexec java -jar \"$0\" \"$@\"\n";
};

TEST_F(ClassPathTest, SearchesInOrder) {
  harness::write_file(folder / "classes/p/A.class", "folder's A");
  harness::write_file(folder / "classes/p/B.class/is a folder", "");
  harness::write_file(jar, zipped({{"p/A.class", "jar's A"}, {"p/B.class", "jar's B"}, {"p/Empty.class", ""}}));
  ClassPath path;
  for (const std::string& element : {folder / "missing", folder / "classes", jar}) ASSERT_TRUE(path.append(element));
  EXPECT_EQ(find(path, "p/A"), "folder's A");
  EXPECT_EQ(find(path, "p/B"), "jar's B");
  EXPECT_EQ((*path.find("p/B"))->source, jar);
  EXPECT_EQ(find(path, "p/Empty"), "");
  EXPECT_EQ(find(path, "p/b"), "absent");
}

TEST_F(ClassPathTest, TakesNamesInModifiedUtf8) {
  harness::write_file(jar, zipped({{"Größe😀.class", "found"}}));
  ClassPath path;
  ASSERT_TRUE(path.append(jar));
  EXPECT_EQ(find(path, "Größe\xED\xA0\xBD\xED\xB8\x80"), "found");
}

TEST_F(ClassPathTest, NeverLeavesAFolder) {
  harness::write_file(folder / "Outside.class", "outside");
  harness::write_file(folder / "classes/notes", "not a class");
  ClassPath path;
  ASSERT_TRUE(path.append(folder / "classes"));
  EXPECT_EQ(find(path, "../Outside"), "absent");
  EXPECT_EQ(find(path, "notes\xC0\x80"), "absent");
}

TEST_F(ClassPathTest, ReadsAJarWithAScriptOrAComment) {
  EXPECT_EQ(find_in(script + zipped({{"A.class", "found"}})), "found");
  EXPECT_EQ(find_in(script + zipped({{"A.class", "found"}}, ZIP_CM_STORE, std::string(65535, 'c'))), "found");
  EXPECT_EQ(find_in(script + std::string("PK\5\6").append(18, '\0')), "absent");
}

TEST_F(ClassPathTest, ReadsAZip64JarWithAScript) {
  Entries entries = {{"A.class", "found"}};
  for (int i = 0; i < 66000; ++i) entries[std::to_string(i)];
  EXPECT_EQ(find_in(script + zipped(entries, ZIP_CM_STORE)), "found");
}

TEST_F(ClassPathTest, NamesAJarThatIsCutShort) {
  const std::string bytes = zipped({{"A.class", "found"}});
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_EQ(find_in(bytes.substr(0, size)),
              jar + " is not a jar, or is cut short: it has no zip directory at its end");
  }
}

TEST_F(ClassPathTest, NeverGivesDamagedContents) {
  const std::string contents = "the contents, the contents, the contents";
  for (const int32_t method : {ZIP_CM_STORE, ZIP_CM_DEFLATE}) {
    const std::string bytes = zipped({{"A.class", contents}}, method);
    for (size_t at = 0; at < bytes.size(); ++at) {
      std::string damaged = bytes;
      damaged[at] ^= 0x11;
      const std::string found = find_in(damaged);
      EXPECT_TRUE(found == contents || found == "absent" || found.find(jar) != std::string::npos) << at << found;
    }
  }
}

TEST_F(ClassPathTest, StopsInflatingAtTheStatedSize) {
  constexpr size_t kSizeInDirectory = 24;
  std::string bytes = zipped({{"A.class", std::string(1000, 'x')}});
  const size_t size = bytes.find("PK\1\2") + kSizeInDirectory;
  bytes[size + 1] = 0;
  EXPECT_EQ(find_in(bytes), "A.class in " + jar + " is damaged: it is not of the size that the directory gives");
  bytes[size + 3] = 4;
  EXPECT_EQ(find_in(bytes), "A.class in " + jar + " is larger than the limit of 64 MiB");
}

TEST_F(ClassPathTest, RefusesAHugeFile) {
  const std::string file = folder / "A.class";
  harness::write_file(file, "");
  ASSERT_EQ(truncate(file.c_str(), kMaxEntrySize + 1), 0);
  ClassPath path;
  ASSERT_TRUE(path.append(folder.path()));
  EXPECT_EQ(find(path, "A"), file + " is larger than the limit of 64 MiB");
}

}  // namespace
}  // namespace craton::classfile
