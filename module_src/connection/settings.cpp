#include "connection/settings.hpp"

#include <fmt/format.h>

#include "base/encoding.hpp"
#include "base/file.hpp"

namespace tortie {

void Settings::override_with(const Settings& other) {
  const auto take = [](Setting& ours, const Setting& theirs) {
    if (theirs) {
      ours = theirs;
    }
  };
  for (const auto member :
       {&Settings::datastore_type, &Settings::kubeconfig, &Settings::context, &Settings::host, &Settings::token,
        &Settings::username, &Settings::password, &Settings::impersonate_user, &Settings::impersonate_groups,
        &Settings::api_group, &Settings::use_pod_cidr, &Settings::etcd_endpoints, &Settings::etcd_discovery_domain,
        &Settings::etcd_username, &Settings::etcd_password, &Settings::skip_verify, &Settings::verify, &Settings::proxy,
        &Settings::no_proxy}) {
    take(this->*member, other.*member);
  }
  for (const auto member : {&TlsSources::ca, &TlsSources::certificate, &TlsSources::key}) {
    take(kubernetes_tls.*member, other.kubernetes_tls.*member);
    take(etcd_tls.*member, other.etcd_tls.*member);
  }
  // Two ways to say one thing: the newcomer's way wins.
  if (other.etcd_endpoints && !other.etcd_discovery_domain) {
    etcd_discovery_domain = {};
  }
  if (other.skip_verify && !other.verify) {
    verify = {};
  }
}

std::string scalar_text(const Json& value) {
  return value.is_number() || value.is_boolean() ? to_text(value) : text_at(value, {});
}

Json with_lower_keys(const Json& value) {
  if (!value.is_structured()) {
    return value;
  }
  Json result(value.type());
  for (auto member = value.begin(); member != value.end(); ++member) {
    const std::string key = value.is_object() ? lower(member.key()) : "";
    (value.is_object() ? result[key] : result.emplace_back()) = key == "extension" ? *member : with_lower_keys(*member);
  }
  return result;
}

std::optional<bool> as_flag(const Setting& setting) {
  const auto flag = parse_boolean(setting.value);
  if (setting && !flag) {
    throw Error(setting.origin.error_kind, setting.origin.name + " must be true or false.");
  }
  return flag;
}

Pem load_pem(const Setting& setting, std::string_view what) {
  if (contains(setting.value, "-----BEGIN ")) {
    return {setting.value, setting.origin.name};
  }
  // A Kubernetes Secret holds PEM in base64, and people paste that too.
  if (const auto decoded = from_base64(setting.value); decoded && contains(*decoded, "-----BEGIN ")) {
    return {*decoded, setting.origin.name};
  }
  const std::string path = home_expanded(setting.value);
  try {
    return {read_file(path, what), path};
  } catch (const Error& error) {
    throw error.adding(fmt::format("It is named by {}.", setting.origin.name));
  }
}

}  // namespace tortie
