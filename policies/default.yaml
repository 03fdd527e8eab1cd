# Used where neither the task nor a flag names a policy: reads run, and all else needs the approved plan.
# Any policy file starts from these values. `approval_mode` and `confirm` are left open here, so that --yes and the
# REQUIRE_*_CONFIRMATION variables can set them.
default_by_operation: { get: allow, set: ask }
paths:
  allow: ["."]
  protected: [".github/workflows/**"]
  secret: [".env*"]
sandbox: auto
