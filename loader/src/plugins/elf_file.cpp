// Everything is found through the program headers, as the dynamic linker does, since a stripped
// library need not have section headers.
#include "plugins/elf_file.hpp"

#include <gelf.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>
#include <set>

#include "support/fail.hpp"
#include "udfkit/loader/limits.hpp"
#include "udfkit/manifest.h"

namespace udfkit::loader {
namespace {

#if defined(__x86_64__)
constexpr unsigned this_machine = EM_X86_64;
#elif defined(__aarch64__)
constexpr unsigned this_machine = EM_AARCH64;
#else
#error "udfkit runs on x86-64 and AArch64"
#endif

std::string machine_name(unsigned machine) {
  switch (machine) {
    case EM_X86_64: return "x86-64";
    case EM_AARCH64: return "AArch64";
    case EM_386: return "32-bit x86";
    case EM_ARM: return "32-bit ARM";
    case EM_PPC64: return "PowerPC";
    case EM_RISCV: return "RISC-V";
    case EM_S390: return "IBM Z";
    default: return fmt::format("CPU number {}", machine);
  }
}

void refuse_other_formats(std::string_view bytes) {
  if (bytes.empty()) fail("is empty");
  if (bytes.starts_with("PK"))
    fail("is a Java archive; udfkit loads native plugins (see `udfkit new`)");
  if (bytes.starts_with("MZ")) fail("is a Windows program or library; build the plugin on Linux");
  if (bytes.starts_with("\xCF\xFA\xED\xFE")) fail("is a macOS library; build the plugin on Linux");
  if (bytes.starts_with("!<arch>")) fail("is a static library; link the plugin with -shared");
  if (!bytes.starts_with(ELFMAG)) fail("is not a shared library; a plugin is a compiled .so file");
}

class Reader {
 public:
  Reader(std::string_view bytes, bool takes_any_cpu) : bytes_(bytes) {
    require_inside(0, sizeof(Elf64_Ehdr));
    static const unsigned libelf_version = elf_version(EV_CURRENT);
    static_cast<void>(libelf_version);
    elf_.reset(elf_memory(const_cast<char*>(bytes.data()), bytes.size()));
    GElf_Ehdr header;
    if (!elf_ || gelf_getehdr(elf_.get(), &header) == nullptr) damaged();
    machine_ = header.e_machine;
    check_header(header, takes_any_cpu);
    for (int index = 0; index < header.e_phnum; ++index) {
      GElf_Phdr& segment = segments_.emplace_back();
      if (gelf_getphdr(elf_.get(), index, &segment) == nullptr) damaged();
      require_inside(segment.p_offset, segment.p_filesz);
    }
  }

  std::vector<std::string> manifest_notes() const {
    std::vector<std::string> notes;
    std::size_t total_size = 0;
    for (const GElf_Phdr& segment : segments_) {
      if (segment.p_type != PT_NOTE || segment.p_filesz == 0) continue;
      Elf_Data* data = chunk(segment.p_offset, segment.p_filesz,
                             segment.p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
      const auto* start = static_cast<const char*>(data->d_buf);
      GElf_Nhdr note;
      std::size_t owner = 0;
      std::size_t text = 0;
      // clang's AddressSanitizer puts zeros after each note. None of ours starts with a zero.
      const auto past_padding = [&](std::size_t offset) {
        const std::size_t step = segment.p_align == 8 ? 8 : 4;
        const std::string_view all(start, data->d_size);
        return std::min(all.find_first_not_of('\0', offset), all.size()) / step * step;
      };
      for (std::size_t next = 0;
           (next = gelf_getnote(data, past_padding(next), &note, &owner, &text)) != 0;) {
        if (note.n_type != UDFKIT_NOTE_TYPE ||
            until_nul({start + owner, note.n_namesz}) != UDFKIT_NOTE_OWNER)
          continue;
        total_size += note.n_descsz;
        if (total_size > max_manifest_size)
          fail("has a manifest larger than the limit of {} MiB", max_manifest_size >> 20);
        notes.emplace_back(until_nul({start + text, note.n_descsz}));
      }
    }
    return notes;
  }

  std::vector<OwnSymbol> looked_up_symbols() const {
    std::map<Elf64_Sxword, Elf64_Xword> dynamic = dynamic_entries();
    std::set<Elf64_Xword> indexes;
    for (const auto& [table, size] : {std::pair{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}}) {
      for (Elf64_Xword at = 0; at + sizeof(Elf64_Rela) <= dynamic[size]; at += sizeof(Elf64_Rela)) {
        indexes.insert(ELF64_R_SYM(load<Elf64_Rela>(dynamic[table] + at).r_info));
      }
    }
    const bool shares_cpp_library = std::ranges::any_of(
        needed_libraries(), [](const std::string& name) { return name.starts_with("libstdc++."); });
    std::vector<OwnSymbol> symbols;
    for (const Elf64_Xword index : indexes) {
      const auto symbol = load<Elf64_Sym>(dynamic[DT_SYMTAB] + index * sizeof(Elf64_Sym));
      const bool is_unique = ELF64_ST_BIND(symbol.st_info) == STB_GNU_UNIQUE;
      const bool binds_locally = ELF64_ST_BIND(symbol.st_info) == STB_LOCAL ||
                                 ELF64_ST_VISIBILITY(symbol.st_other) != STV_DEFAULT ||
                                 (dynamic.contains(DT_SYMBOLIC) && !is_unique);
      if (symbol.st_shndx == SHN_UNDEF || binds_locally) continue;
      const std::string name = name_at(dynamic[DT_STRTAB] + symbol.st_name);
      const bool is_facet_number = name.starts_with("_ZNSt") && name.ends_with("2idE");
      symbols.push_back({name, is_unique, is_facet_number && !shares_cpp_library});
    }
    return symbols;
  }

  std::string cpu() const { return machine_name(machine_); }

  std::vector<std::string> needed_libraries() const {
    const Elf64_Addr names = dynamic_entries()[DT_STRTAB];
    std::vector<std::string> libraries;
    for (const Elf64_Dyn& entry : dynamic_section()) {
      if (entry.d_tag == DT_NEEDED) libraries.push_back(name_at(names + entry.d_un.d_val));
    }
    return libraries;
  }

  std::vector<std::string> needed_versions() const {
    constexpr std::size_t most = 10'000;
    std::map<Elf64_Sxword, Elf64_Xword> dynamic = dynamic_entries();
    std::vector<std::string> versions;
    for (Elf64_Addr at = dynamic[DT_VERNEED], left = dynamic[DT_VERNEEDNUM]; left > 0; --left) {
      const auto library = load<Elf64_Verneed>(at);
      if (left > most || versions.size() + library.vn_cnt > most) damaged();
      for (Elf64_Addr next = at + library.vn_aux, count = 0; count < library.vn_cnt; ++count) {
        const auto version = load<Elf64_Vernaux>(next);
        versions.push_back(name_at(dynamic[DT_STRTAB] + version.vna_name));
        next += version.vna_next;
      }
      at += library.vn_next;
    }
    return versions;
  }

 private:
  [[noreturn]] static void damaged() {
    fail("is a damaged shared library; build or copy it again");
  }
  static std::string_view until_nul(std::string_view text) {
    return text.substr(0, text.find('\0'));
  }

  void require_inside(std::size_t offset, std::size_t size) const {
    if (offset > bytes_.size() || size > bytes_.size() - offset) {
      fail("is truncated: it ends after {} bytes; build or copy it again", bytes_.size());
    }
  }

  void check_header(const GElf_Ehdr& header, bool takes_any_cpu) const {
    if (!takes_any_cpu && header.e_machine != this_machine) {
      fail("was built for {}, but this machine is {}; build it again here",
           machine_name(header.e_machine), machine_name(this_machine));
    }
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB)
      fail("is not a 64-bit little-endian library");
    if (header.e_type != ET_DYN)
      fail("is {}, not a shared library; link it with -shared",
           header.e_type == ET_REL ? "an object file" : "a program");
    require_inside(header.e_phoff, std::size_t{header.e_phnum} * sizeof(Elf64_Phdr));
    require_inside(header.e_shoff, std::size_t{header.e_shnum} * sizeof(Elf64_Shdr));
  }

  Elf_Data* chunk(std::size_t offset, std::size_t size, Elf_Type type) const {
    Elf_Data* data =
        elf_getdata_rawchunk(elf_.get(), static_cast<std::int64_t>(offset), size, type);
    if (data == nullptr) damaged();
    return data;
  }

  // Many entries may name one place, so a name is cut short.
  std::string name_at(Elf64_Addr address) const {
    return std::string(until_nul(mapped_from(address).substr(0, 4096)));
  }

  std::vector<Elf64_Dyn> dynamic_section() const {
    const auto segment = std::ranges::find(segments_, Elf64_Word{PT_DYNAMIC}, &GElf_Phdr::p_type);
    if (segment == segments_.end()) damaged();
    std::vector<Elf64_Dyn> entries;
    do {
      entries.push_back(load<Elf64_Dyn>(segment->p_vaddr + entries.size() * sizeof(Elf64_Dyn)));
    } while (entries.back().d_tag != DT_NULL);
    return entries;
  }

  std::map<Elf64_Sxword, Elf64_Xword> dynamic_entries() const {
    std::map<Elf64_Sxword, Elf64_Xword> entries;
    for (const Elf64_Dyn& entry : dynamic_section()) entries[entry.d_tag] = entry.d_un.d_val;
    if (!entries.contains(DT_SYMTAB) || !entries.contains(DT_STRTAB)) damaged();
    return entries;
  }

  // The file's bytes from an address to the end of its segment.
  std::string_view mapped_from(Elf64_Addr address) const {
    for (const GElf_Phdr& segment : segments_) {
      if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz) {
        return bytes_.substr(segment.p_offset, segment.p_filesz).substr(address - segment.p_vaddr);
      }
    }
    damaged();
  }

  template <class T>
  T load(Elf64_Addr address) const {
    const std::string_view mapped = mapped_from(address);
    if (mapped.size() < sizeof(T)) damaged();
    T value;
    std::memcpy(&value, mapped.data(), sizeof value);
    return value;
  }

  std::string_view bytes_;
  unsigned machine_ = 0;
  std::unique_ptr<Elf, decltype(&elf_end)> elf_{nullptr, elf_end};
  std::vector<GElf_Phdr> segments_;
};

}  // namespace

ElfFile read_elf_file(std::string_view bytes, bool takes_any_cpu) {
  refuse_other_formats(bytes);
  const Reader reader(bytes, takes_any_cpu);
  return {reader.manifest_notes(), reader.looked_up_symbols(), reader.cpu(),
          reader.needed_libraries(), reader.needed_versions()};
}

}  // namespace udfkit::loader
