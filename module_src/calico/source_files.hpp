#pragma once

#include "base/journal.hpp"
#include "calico/change.hpp"

namespace tortie {

/// The definitions in what the action plugin made of `src`: a list of {name, base64, is_empty_folder}. Each problem
/// and warning names its file. Throws `invalid_argument` for anything else, and past the limits, which hold for all the
/// files together.
Definitions read_source_files(const Json& files, State state, UnknownFields unknown_fields, const ReadingTerms& terms,
                              Journal& journal);

}  // namespace tortie
