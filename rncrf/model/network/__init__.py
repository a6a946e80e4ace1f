"""The layers: inputs, the tree and the CRF."""
