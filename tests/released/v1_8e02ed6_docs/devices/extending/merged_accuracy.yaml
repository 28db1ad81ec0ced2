# The record merges key by key with that of the base.
extends: ../complete/row_stationary.yaml
accuracy: {evidence: vendor-estimate, checked_on: {batch: [2, 4]}}
