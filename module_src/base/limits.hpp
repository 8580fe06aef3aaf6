#pragma once

#include <cstddef>

/// Bounds on everything that comes from outside. docs/limits.md lists them.
namespace tortie::limits {

inline constexpr size_t kibibyte = 1024;
inline constexpr size_t mebibyte = 1024 * kibibyte;

inline constexpr size_t arguments_bytes = 16 * mebibyte;
/// A kubeconfig, calicoctl.cfg, certificate, key or token file, or what a credential plugin prints.
inline constexpr size_t file_bytes = 8 * mebibyte;
inline constexpr size_t reply_bytes = 32 * mebibyte;
/// The replies that are arriving at once. Past it only those of `single_object_bytes` or less go on.
inline constexpr size_t arriving_bytes = 64 * mebibyte;
inline constexpr size_t single_object_bytes = 4 * mebibyte;
inline constexpr size_t nesting = 64;
/// Values in one JSON or YAML text, counting each use of an alias in full.
inline constexpr size_t values = 500'000;
/// The text of all strings in one YAML text, counting each use of an alias in full.
inline constexpr size_t expanded_bytes = 32 * mebibyte;
inline constexpr size_t selector_bytes = 64 * kibibyte;
inline constexpr size_t selector_nesting = 64;
/// Objects in one list. It stops a server whose pages never end.
inline constexpr size_t listed_objects = 1'000'000;
/// The memory that what is kept of one list may take.
inline constexpr size_t listed_bytes = 160 * mebibyte;
/// Warning headers of one reply.
inline constexpr size_t reply_warnings = 20;
inline constexpr size_t endpoints = 32;
/// One reply of BIRD's control socket. A session takes a line of about 100 bytes.
inline constexpr size_t bird_reply_bytes = 8 * mebibyte;
inline constexpr size_t bird_reply_lines = 20'000;
inline constexpr size_t bird_line_bytes = 4 * kibibyte;
/// Sessions in one result of calico_topology_info.
inline constexpr size_t listed_sessions = 100'000;
/// The expectation that calico_topology_info returns and calico_bgp_info takes. A node takes about 50 bytes.
inline constexpr size_t roster_bytes = 4 * mebibyte;
/// The files of `src` together. In base64 they have to fit the arguments.
inline constexpr size_t source_bytes = 10 * mebibyte;
inline constexpr size_t source_files = 20'000;
/// Items in `flows`, `keep_open`, `ssh`, or the host firewall's lists together.
inline constexpr size_t flows = 10'000;
/// Problems that one refusal lists.
inline constexpr size_t listed_problems = 1000;

}  // namespace tortie::limits
