import Sidecar.Handlers
