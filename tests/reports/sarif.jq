# Lists where a log breaks the rules of SARIF 2.1.0, for the objects that exitproof writes.
def object($what; $required; $optional):
  if type != "object" then "\($what) is no object"
  else (($required - keys)[] | "\($what) lacks \(.)"), ((keys - $required - $optional)[] | "\($what) has \(.)") end;
def demand($holds; $rule): if $holds then empty else $rule end;

def message:
  object("a message"; ["text"]; []),
  demand(.text | type == "string" and (gsub("{{|}}"; "") | test("[{}]") | not); "a brace is not doubled");

def location:
  object("a location"; []; ["id", "message", "physicalLocation", "logicalLocations"]),
  (.message // empty | message),
  (.logicalLocations[]? | object("a logical location"; []; ["name"])),
  (.physicalLocation // empty |
    object("a physical location"; ["artifactLocation"]; ["region"]),
    demand(.artifactLocation.uri | test("^(file://)?[A-Za-z0-9%/._~-]+$"); "a URI is not escaped"),
    (.region // empty | demand(.startLine >= 1; "lines count from 1")));

def result($rules):
  object("a result"; ["message", "ruleId"];
    ["level", "locations", "relatedLocations", "partialFingerprints", "suppressions", "properties"]),
  (.message | message),
  demand(.ruleId | IN($rules[]); "a result's rule is not listed"),
  demand(.level | IN("none", "note", "warning", "error"); "a level is unknown"),
  ((.locations[], .relatedLocations[]) | location),
  demand([.relatedLocations[].id] | length == (unique | length); "two related locations have one id"),
  demand(all(.partialFingerprints[]?; type == "string"); "a fingerprint is no string"),
  (.suppressions[]? | object("a suppression"; ["kind"]; ["justification"]),
    demand(.kind | IN("inSource", "external"); "a suppression's kind is unknown"));

object("the log"; ["version", "runs"]; ["$schema"]),
demand(.version == "2.1.0"; "the version is not 2.1.0"),
(.runs[] | [.tool.driver.rules[].id] as $rules |
  object("a run"; ["tool"]; ["results", "properties"]),
  (.tool.driver | object("the driver"; ["name"]; ["version", "rules"])),
  demand($rules | length == (unique | length); "two rules have one id"),
  (.tool.driver.rules[] | object("a rule"; ["id"]; ["shortDescription", "fullDescription", "help"]),
    (del(.id)[] | message)),
  demand([.results[] | has("suppressions")] | unique | length <= 1; "only some results have suppressions"),
  (.results[] | result($rules)))
