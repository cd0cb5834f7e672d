AllCops:
  TargetRubyVersion: 3.1
  NewCops: disable
  SuggestExtensions: false
Layout/LineLength:
  Max: 100
Style/StringLiterals:
  EnforcedStyle: double_quotes
Style/SpecialGlobalVars:
  Enabled: false
# `warn` is silent under -W0, and a script can redefine it.
Style/StderrPuts:
  Enabled: false
Metrics/AbcSize:
  Max: 30
Metrics/MethodLength:
  Max: 25
Metrics/ModuleLength:
  Max: 150
# A wrapper of a core method must pass on whatever that method raises.
Lint/RescueException:
  Enabled: false
Lint/SuppressedException:
  AllowComments: true
Metrics/CyclomaticComplexity:
  Max: 8
# Kernel#set_trace_func has its name from Ruby.
Naming/AccessorMethodName:
  Enabled: false
