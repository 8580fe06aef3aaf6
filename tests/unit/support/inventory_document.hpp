#pragma once

#include <algorithm>

#include "base/documents.hpp"
#include "inventory/inventory.hpp"

namespace tortie {

inline Json from_yaml(const std::string& text) {
  return parse_documents(text, {"a test", ErrorKind::internal}).front();
}

inline size_t count_holding(const Strings& lines, const Strings& words) {
  return static_cast<size_t>(std::ranges::count_if(lines, [&](const std::string& line) {
    return std::ranges::all_of(words, [&](const std::string& word) { return contains(line, word); });
  }));
}

/// An inventory document under construction. It starts as a play on cp1 and w1, at a task of cp1.
struct TestInventory {
  /// Adds a host to a group and to the play.
  TestInventory& add(const std::string& group, const std::string& host, const std::string& variables = "{}") {
    document["groups"][group].push_back(host);
    if (!document["hosts"].contains(host)) {
      document["play"].push_back(host);
      document["batch"].push_back(host);
      document["hosts"][host]["values"] = everywhere_;
    }
    return set(host, variables);
  }

  TestInventory& set(const std::string& host, const std::string& variables) {
    document["hosts"][host]["values"].update(from_yaml(variables));
    return *this;
  }

  /// For every host, later ones too.
  TestInventory& set(const std::string& variables) {
    everywhere_.update(from_yaml(variables));
    for (Json& host : document["hosts"]) {
      host["values"].update(from_yaml(variables));
    }
    return *this;
  }

  /// Makes it a run on that host alone.
  TestInventory& limit(const std::string& host) {
    document["current"] = host;
    document["play"] = document["batch"] = Json::array({host});
    document["limited"] = true;
    return *this;
  }

  [[nodiscard]] Inventory read() { return {document, journal}; }

  Json document = from_yaml(R"(
    {current: cp1, runs_on: cp1, whole: true, play: [cp1, w1], batch: [cp1, w1],
     groups: {kube_control_plane: [cp1], kube_node: [w1]}, hosts: {cp1: {values: {}}, w1: {values: {}}}})");
  Journal journal;

 private:
  Json everywhere_ = Json::object();
};

}  // namespace tortie
