package needs

import "cmp"

// A cloud's credentials open far more than its models, so an agent has them only if it is set up for that cloud.
// The hosts are named one by one, since anybody can have a name below a cloud's domain.

func (n *Needs) bedrock(a Agent) {
	n.Keep("AWS_*")
	n.Credentials = append(n.Credentials, a.home(".aws"))
	n.pointedTo(a, "AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE")
	region := cmp.Or(a.Env.Get("AWS_REGION"), a.Env.Get("AWS_DEFAULT_REGION"), "us-east-1")
	for _, service := range []string{"bedrock", "bedrock-runtime", "sts", "oidc", "portal.sso"} {
		n.reaches("https://" + service + "." + region + ".amazonaws.com")
	}
	n.reaches("https://bedrock-mantle."+region+".api.aws", "https://aws-external-anthropic."+region+".api.aws")
}

func (n *Needs) vertex(a Agent) {
	n.Keep("GOOGLE_APPLICATION_CREDENTIALS")
	n.Credentials = append(n.Credentials, a.place("CLOUDSDK_CONFIG", a.home(".config", "gcloud")))
	n.pointedTo(a, "GOOGLE_APPLICATION_CREDENTIALS")
	n.Hosts = append(n.Hosts, "oauth2.googleapis.com", "aiplatform.googleapis.com")
	for _, region := range a.values("CLOUD_ML_REGION", "GOOGLE_CLOUD_LOCATION", "GOOGLE_VERTEX_LOCATION") {
		switch region {
		case "", "global":
		case "us", "eu":
			n.reaches("https://aiplatform." + region + ".rep.googleapis.com")
		default:
			n.reaches("https://" + region + "-aiplatform.googleapis.com")
		}
	}
}

func (n *Needs) azure(a Agent, resource string) {
	n.Keep("AZURE_API_KEY", "AZURE_CLIENT_*")
	n.Credentials = append(n.Credentials, a.place("AZURE_CONFIG_DIR", a.home(".azure")))
	n.pointedTo(a, "AZURE_FEDERATED_TOKEN_FILE")
	n.Hosts = append(n.Hosts, "login.microsoftonline.com")
	if resource != "" {
		n.reaches("https://"+resource+".services.ai.azure.com", "https://"+resource+".openai.azure.com")
	}
}

// pointedTo adds the credentials whose paths these variables hold.
func (n *Needs) pointedTo(a Agent, variables ...string) {
	for _, variable := range variables {
		if path := a.place(variable, ""); path != "" {
			n.Credentials = append(n.Credentials, path)
		}
	}
}
