import Sidecar.Handlers
import Sidecar.Audit
