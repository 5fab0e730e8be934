include "Base.td"

def Group : PassGroup<"common">;
