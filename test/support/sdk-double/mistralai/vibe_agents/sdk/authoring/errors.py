class AgentsError(Exception):
    pass


class SdkError(AgentsError):
    pass


class UnsupportedAgentFeatureError(SdkError):
    pass
