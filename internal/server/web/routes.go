package web

// openRoutes are the ways in, which need no session.
func (a *app) openRoutes() map[string]handler {
	return map[string]handler{
		"GET /sign-in":            a.signInForm,
		"POST /sign-in":           a.signIn,
		"GET /sign-in/oidc":       a.beginOIDC,
		"GET " + oidcCallbackPath: a.finishOIDC,
		"GET /welcome":            a.signInByLink,
		"GET /setup":              a.setupForm,
		"POST /setup":             a.setUp,
	}
}

// routes all need a session. A GET changes nothing.
func (a *app) routes() map[string]handler {
	return map[string]handler{
		"GET /{$}":               a.overview,
		"POST /sign-out":         a.signOut,
		"GET /account":           a.account,
		"POST /account/password": a.changePassword,

		"GET /datastores":                     a.datastores,
		"GET /datastores/new":                 a.newDatastore,
		"POST /datastores":                    a.addDatastore,
		"GET /datastores/{id}":                a.inDatastore(a.datastore),
		"GET /datastores/{id}/anomalies":      a.inDatastore(a.anomalies),
		"GET /datastores/{id}/checks":         a.inDatastore(a.checks),
		"GET /datastores/{id}/operations":     a.inDatastore(a.operations),
		"GET /datastores/{id}/schedules":      a.inDatastore(a.schedules),
		"GET /datastores/{id}/settings":       a.inDatastore(a.datastoreSettings),
		"POST /datastores/{id}/settings":      a.inDatastore(a.saveDatastore),
		"POST /datastores/{id}/connection":    a.inDatastore(a.saveConnection),
		"POST /datastores/{id}/remove":        a.removeDatastore,
		"GET /datastores/{id}/scan":           a.inDatastore(a.openScan),
		"POST /datastores/{id}/scan":          a.inDatastore(a.stepScan),
		"GET /datastores/{id}/run":            a.inDatastore(a.runForm),
		"POST /datastores/{id}/run":           a.inDatastore(a.run),
		"GET /datastores/{id}/containers/new": a.inDatastore(a.newContainer),
		"POST /datastores/{id}/containers":    a.inDatastore(a.defineContainer),

		"GET /containers/{id}":            a.inContainer(a.container),
		"GET /containers/{id}/anomalies":  a.inContainer(a.anomalies),
		"GET /containers/{id}/checks":     a.inContainer(a.checks),
		"GET /containers/{id}/operations": a.inContainer(a.operations),
		"GET /containers/{id}/history":    a.inContainer(a.containerHistory),
		"GET /containers/{id}/settings":   a.inContainer(a.containerSettings),
		"POST /containers/{id}/settings":  a.inContainer(a.saveContainer),
		"POST /containers/{id}/files":     a.inContainer(a.saveFileSettings),
		"POST /containers/{id}/profile":   a.inContainer(a.profileContainer),
		"POST /containers/{id}/remove":    a.inContainer(a.removeContainer),
		"GET /containers/{id}/field":      a.inContainer(a.field),
		"POST /containers/{id}/field":     a.saveField,
		"GET /containers/{id}/checks/new": a.inContainer(a.newCheck),
		"POST /containers/{id}/checks":    a.inContainer(a.createCheck),

		"GET /checks":           inWorkspace(a.checks),
		"GET /checks/new":       a.chooseContainer,
		"POST /checks/change":   a.changeChecks,
		"GET /checks/{id}":      a.check,
		"GET /checks/{id}/edit": a.editCheck,
		"POST /checks/{id}":     a.updateCheck,

		"GET /anomalies":              inWorkspace(a.anomalies),
		"POST /anomalies/triage":      a.triage,
		"GET /anomalies/{id}":         a.anomaly,
		"POST /anomalies/{id}/accept": a.acceptNormal,

		"GET /operations":              inWorkspace(a.operations),
		"GET /operations/{id}":         a.operation,
		"GET /operations/{id}/results": a.operationResults,
		"POST /operations/{id}/abort":  a.abort,
		"POST /operations/{id}/resume": a.resume,
		"POST /operations/{id}/rerun":  a.rerun,

		"GET /schedules":              inWorkspace(a.schedules),
		"POST /schedules/timing":      a.redrawTiming,
		"GET /schedules/{id}":         a.schedule,
		"POST /schedules/{id}":        a.retime,
		"POST /schedules/{id}/pause":  a.pauseSchedule,
		"POST /schedules/{id}/delete": a.deleteSchedule,

		"GET /tags":              a.tags,
		"POST /tags":             a.createTag,
		"GET /tags/suggestions":  a.suggestTags,
		"POST /tags/edit":        a.editTags,
		"POST /tags/{id}":        a.updateTag,
		"POST /tags/{id}/delete": a.deleteTag,

		"GET /alerts":              a.alerts,
		"POST /alerts":             a.createAlert,
		"POST /alerts/{id}/test":   a.testAlert,
		"POST /alerts/{id}/delete": a.deleteAlert,

		"GET /users":          a.users,
		"POST /users":         a.addUser,
		"GET /user":           a.user,
		"POST /user":          a.updateUser,
		"POST /user/grant":    a.grant,
		"POST /user/link":     a.makeSignInLink,
		"POST /user/remove":   a.removeUser,
		"GET /tokens":         a.tokens,
		"POST /tokens":        a.createToken,
		"POST /tokens/revoke": a.revokeToken,
		"GET /audit":          a.auditLog,
	}
}
