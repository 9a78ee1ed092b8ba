package web

// publicRoutes are the sign-in and setup pages, which need no session.
func (a *app) publicRoutes() map[string]handler {
	return map[string]handler{
		"GET /sign-in":            a.signInForm,
		"POST /sign-in":           a.signIn,
		"GET /sign-in/oidc":       a.beginOIDC,
		"GET " + oidcCallbackPath: a.finishOIDC,
		"GET /welcome":            a.welcomeForm,
		"POST /welcome":           a.signInByLink,
		"GET /enter":              a.signInDirectly,
		"GET /setup":              a.setupForm,
		"POST /setup":             a.setUp,
	}
}

// routes all need a session. A GET changes nothing.
func (a *app) routes() map[string]handler {
	return map[string]handler{
		"GET /{$}":               a.showOverview,
		"POST /sign-out":         a.signOut,
		"GET /account":           a.showAccount,
		"POST /account/password": a.changePassword,

		"GET /datastores":                     a.listDatastores,
		"GET /datastores/new":                 a.newDatastore,
		"POST /datastores":                    a.addDatastore,
		"GET /datastores/{id}":                a.inDatastore(a.showDatastore),
		"GET /datastores/{id}/anomalies":      a.inDatastore(a.listAnomalies),
		"GET /datastores/{id}/checks":         a.inDatastore(a.listChecks),
		"GET /datastores/{id}/operations":     a.inDatastore(a.listOperations),
		"GET /datastores/{id}/schedules":      a.inDatastore(a.listSchedules),
		"GET /datastores/{id}/settings":       a.inDatastore(a.datastoreSettings),
		"POST /datastores/{id}/settings":      a.inDatastore(a.saveDatastore),
		"POST /datastores/{id}/connection":    a.inDatastore(a.saveConnection),
		"POST /datastores/{id}/remove":        a.removeDatastore,
		"GET /datastores/{id}/scan":           a.inDatastore(a.openScan),
		"POST /datastores/{id}/scan":          a.inDatastore(a.stepScan),
		"GET /datastores/{id}/run":            a.inDatastore(a.runForm),
		"POST /datastores/{id}/run":           a.inDatastore(a.submitRunForm),
		"GET /datastores/{id}/containers/new": a.inDatastore(a.newContainer),
		"POST /datastores/{id}/containers":    a.inDatastore(a.defineContainer),

		"GET /containers/{id}":            a.inContainer(a.showContainer),
		"GET /containers/{id}/anomalies":  a.inContainer(a.listAnomalies),
		"GET /containers/{id}/checks":     a.inContainer(a.listChecks),
		"GET /containers/{id}/operations": a.inContainer(a.listOperations),
		"GET /containers/{id}/loads":      a.inContainer(a.showLoads),
		"POST /containers/{id}/loads":     a.inContainer(a.saveLoadSettings),
		"GET /containers/{id}/history":    a.inContainer(a.containerHistory),
		"GET /containers/{id}/settings":   a.inContainer(a.containerSettings),
		"POST /containers/{id}/settings":  a.inContainer(a.saveContainer),
		"POST /containers/{id}/files":     a.inContainer(a.saveFileSettings),
		"POST /containers/{id}/profile":   a.inContainer(a.profileContainer),
		"POST /containers/{id}/remove":    a.inContainer(a.removeContainer),
		"GET /containers/{id}/field":      a.inContainer(a.showField),
		"POST /containers/{id}/field":     a.inContainer(a.saveField),
		"GET /containers/{id}/checks/new": a.inContainer(a.newCheck),
		"POST /containers/{id}/checks":    a.inContainer(a.createCheck),

		"GET /datastores/{id}/lineage":  a.inDatastore(a.showLineage),
		"POST /datastores/{id}/lineage": a.importLineage,
		"POST /owners":                  a.setOwner,

		"GET /checks":           inWorkspace(a.listChecks),
		"GET /checks/new":       a.chooseContainer,
		"POST /checks/change":   a.changeChecks,
		"GET /checks/{id}":      a.showCheck,
		"GET /checks/{id}/edit": a.editCheck,
		"POST /checks/{id}":     a.updateCheck,

		"GET /anomalies":                inWorkspace(a.listAnomalies),
		"POST /anomalies/triage":        a.triage,
		"GET /anomalies/{id}":           a.showAnomaly,
		"GET /anomalies/{id}/accept":    a.previewAccept,
		"POST /anomalies/{id}/accept":   a.acceptNormal,
		"POST /anomalies/{id}/unaccept": a.undoAccept,
		"POST /anomalies/{id}/explain":  a.explainAnomaly,

		"GET /operations":              inWorkspace(a.listOperations),
		"GET /operations/{id}":         a.showOperation,
		"GET /operations/{id}/results": a.operationResults,
		"POST /operations/{id}/abort":  a.abortOperation,
		"POST /operations/{id}/resume": a.resumeOperation,
		"POST /operations/{id}/rerun":  a.rerunOperation,

		"GET /schedules":              inWorkspace(a.listSchedules),
		"POST /schedules/timing":      a.redrawScheduleFields,
		"GET /schedules/{id}":         a.showSchedule,
		"POST /schedules/{id}":        a.updateScheduleTime,
		"POST /schedules/{id}/pause":  a.pauseSchedule,
		"POST /schedules/{id}/delete": a.deleteSchedule,

		"GET /tags":              a.listTags,
		"POST /tags":             a.createTag,
		"GET /tags/suggestions":  a.suggestTags,
		"POST /tags/edit":        a.editTags,
		"POST /tags/{id}":        a.updateTag,
		"POST /tags/{id}/delete": a.deleteTag,

		"GET /alerts":              a.listAlerts,
		"POST /alerts":             a.createAlert,
		"POST /alerts/{id}/test":   a.testAlert,
		"POST /alerts/{id}/delete": a.deleteAlert,

		"GET /users":          a.listUsers,
		"POST /users":         a.addUser,
		"GET /user":           a.showUser,
		"POST /user":          a.updateUser,
		"POST /user/grant":    a.grantRole,
		"POST /user/link":     a.makeSignInLink,
		"POST /user/remove":   a.removeUser,
		"GET /tokens":         a.listTokens,
		"POST /tokens":        a.createToken,
		"POST /tokens/revoke": a.revokeToken,
		"GET /audit":          a.auditLog,
	}
}
