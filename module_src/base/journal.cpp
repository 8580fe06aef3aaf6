#include "base/journal.hpp"

#include <algorithm>

namespace tortie {
namespace {

constexpr size_t most_warnings = 100;
constexpr size_t most_traced = 2000;

}  // namespace

void Journal::warn(std::string text) {
  const std::scoped_lock lock(mutex_);
  if (warnings_.size() > most_warnings || std::ranges::find(warnings_, text) != warnings_.end()) {
    return;
  }
  warnings_.push_back(warnings_.size() == most_warnings ? "Further warnings were left out." : std::move(text));
}

void Journal::trace(Json entry) {
  const std::scoped_lock lock(mutex_);
  // Keep the beginning and the end: the end is where it went wrong.
  if (trace_.size() == most_traced) {
    trace_.erase(most_traced / 2);
  }
  trace_.push_back(std::move(entry));
}

void Journal::keep_secret(std::string_view secret) {
  const std::scoped_lock lock(mutex_);
  secret = trim(secret);
  if (!secret.empty() && std::ranges::find(secrets_, secret) == secrets_.end()) {
    // Longest first, so that a secret inside another leaves no part of the longer one showing.
    const auto shorter =
        std::ranges::find_if(secrets_, [&](const auto& known) { return known.size() < secret.size(); });
    secrets_.emplace(shorter, secret);
  }
}

void Journal::doing(std::string activity) {
  const std::scoped_lock lock(mutex_);
  activity_ = std::move(activity);
}

void Journal::learned(const std::string& key, std::string_view value) {
  const std::scoped_lock lock(mutex_);
  if (connection_.is_object()) {
    connection_[key] = value;
  }
}

void Journal::set_connection(Json known) {
  const std::scoped_lock lock(mutex_);
  connection_ = std::move(known);
}

Strings Journal::warnings() const {
  const std::scoped_lock lock(mutex_);
  return warnings_;
}

Json Journal::traced() const {
  const std::scoped_lock lock(mutex_);
  return trace_;
}

std::string Journal::activity() const {
  const std::scoped_lock lock(mutex_);
  return activity_;
}

Json Journal::connection() const {
  const std::scoped_lock lock(mutex_);
  return connection_;
}

std::string Journal::redact(std::string text) const {
  const std::scoped_lock lock(mutex_);
  constexpr std::string_view mask = "********";
  for (const std::string& secret : secrets_) {
    for (size_t at = text.find(secret); at != std::string::npos; at = text.find(secret, at + mask.size())) {
      text.replace(at, secret.size(), mask);
    }
  }
  return text;
}

}  // namespace tortie
